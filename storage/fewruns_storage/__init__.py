"""Where fewruns keeps its state: SQLite by default, PostgreSQL for replicas.

`Database` opens transactions. Each other module holds the queries about one noun, and takes a connection.
Documents are JSON text, which this package never reads. Times are seconds since the Unix epoch.
"""

from sqlalchemy import Connection

from fewruns_storage.database import Database
from fewruns_storage.errors import StorageError

__all__ = ["Connection", "Database", "StorageError"]
