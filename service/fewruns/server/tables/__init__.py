"""CSV and xlsx, in and out. Nothing here knows the database or HTTP."""
