"""The service: an HTTP API and a dashboard over the use cases in `campaigns`."""
