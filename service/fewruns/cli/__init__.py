"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import atexit
import gc
import io
import sys

import typer

from fewruns.cli import analyses, campaigns, demo, operations, report, runs, tables, tokens, work
from fewruns.errors import FewrunsError

app = typer.Typer(
    help="Tells you which expensive simulation to run next, and which inputs matter.\n\n"
    "Commands use the server at FEWRUNS_URL with FEWRUNS_TOKEN, or else your own `fewruns serve` on this host.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for family in (demo, operations, campaigns, work, runs, analyses, tables, report):
    app.add_typer(family.app)
app.add_typer(tokens.app, name="token")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("fewruns", version("fewruns"))
        raise typer.Exit


@app.callback()
def _options(_: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version.")) -> None:
    pass


def main() -> None:
    # httpx imports a command line of its own unless it cannot, which takes a quarter of a short command's time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Much of a short command is the collector walking modules, while they load and again at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="fewruns")
    except FewrunsError as error:
        lines = [f"  {fault}" for fault in error.faults] if len(error.faults) > 1 else []
        sys.exit("\n".join([f"error: {len(lines):,} things to mend:" if lines else f"error: {error}", *lines]))
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
