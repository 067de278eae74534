"""The use cases, with no HTTP and no SQL. Most take a `Call`: who is asking, about which campaign."""
