"""Commands that share a campaign."""

import sys
from typing import Annotated, Literal

import typer

from fewruns.cli.arguments import AsJson, CampaignName, open_campaign
from fewruns.cli.printing import print_json, print_table

app = typer.Typer(help="Create, list and revoke a campaign's tokens, or show your own.", no_args_is_help=True)
_TokenName = Annotated[str, typer.Argument(help="Who or what holds it.")]


@app.command()
def create(
    campaign: CampaignName,
    name: _TokenName,
    role: Annotated[Literal["reader", "worker", "owner"], typer.Option(help="What it may do.")] = "worker",
    as_json: AsJson = False,
) -> None:
    """Make a token for one campaign, and print it. It cannot be shown again."""
    issued = open_campaign(campaign).create_token(name, role)
    if as_json:
        return print_json(issued)
    print(f"The {role} token {name!r} for {campaign}. Keep it now: it cannot be shown again.", file=sys.stderr)
    return print(issued.token)


@app.command("list")
def list_tokens(campaign: CampaignName, as_json: AsJson = False) -> None:
    """List a campaign's tokens."""
    tokens = open_campaign(campaign).tokens()
    if as_json:
        return print_json({"tokens": tokens})
    rows = [(token.name, token.role, token.created_at, token.revoked_at) for token in tokens]
    return print_table(["name", "role", "created", "revoked"], rows)


@app.command()
def revoke(campaign: CampaignName, name: _TokenName, as_json: AsJson = False) -> None:
    """End a token at once. The results that it reported stay."""
    revoked = open_campaign(campaign).revoke_token(name)
    return print_json(revoked) if as_json else print(f"Revoked {name!r}.")


@app.command()
def show() -> None:
    """Print the token that your commands use, for curl or the dashboard."""
    from fewruns.client import Client

    print(Client().connection.token)
