"""Commands for whoever runs the server."""

from pathlib import Path
from typing import Annotated

import typer

from fewruns.cli.printing import busy

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, typer.Option(help="8000 by default; 0 picks a free one.")] = None,
    database: Annotated[str | None, typer.Option(help="A file (./fewruns.db by default) or postgresql:// URL.")] = None,
    allowed_hosts: Annotated[str | None, typer.Option(help="More names that clients use, with commas between.")] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate chain, to serve HTTPS.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
    fit_processes: Annotated[int | None, typer.Option(help="One for each core by default, from 3 to 8.")] = None,
    fit_timeout: Annotated[float | None, typer.Option(help="Seconds until a fit counts as hung; 600.")] = None,
    log_level: Annotated[str | None, typer.Option(help="debug, info (default), warning or error.")] = None,
) -> None:
    """Run the service.

    Each option also reads FEWRUNS_<OPTION>. The admin token is FEWRUNS_TOKEN, or else one that is made and kept.
    """
    given = {name: value for name, value in locals().items() if value is not None}

    from pydantic import ValidationError

    from fewruns.schemas.base import explain
    from fewruns.server import serving
    from fewruns.server.settings import Settings

    try:
        settings = Settings(**given)
    except ValidationError as error:
        raise explain(error.errors(), None) from None
    serving.serve(settings)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to save it.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Save a consistent copy of the database while it is being served."""
    from fewruns.client import Client

    with busy("Copying the database"):
        Client().backup(file, overwrite=force)
    print(f"Saved {file}. To restore it: fewruns serve --database {file}")
