"""The wire format, shared by the client and the server."""
