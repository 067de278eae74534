"""A throwaway PostgreSQL cluster on loopback, from the binaries that the system has."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def find_binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).resolve().parent if found[0] else None


@contextmanager
def cluster(binaries):
    """Yields a function that makes an empty database and returns its URL."""
    import psycopg

    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="fewruns-postgres-") as directory:
        password, data = secrets.token_hex(12), f"{directory}/data"
        Path(directory, "password").write_text(password)
        if user:
            shutil.chown(directory, user)

        def run(program, *arguments):
            command = [binaries / program, "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, stdout=subprocess.DEVNULL)

        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        run("initdb", "-U", "fewruns", "-A", "password", "--pwfile=password", "-E", "UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''", "start")
        address = f"postgresql://fewruns:{password}@127.0.0.1:{port}"

        def new_database():
            name = f"test_{secrets.token_hex(4)}"
            with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"{address}/{name}"

        try:
            yield new_database
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
