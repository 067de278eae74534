class StorageError(Exception):
    """The database cannot be opened, read or written. A write that raised this may not be acknowledged."""
