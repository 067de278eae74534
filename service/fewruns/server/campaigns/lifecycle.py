"""Create, list, change, archive and erase campaigns."""

import secrets
import time
from typing import Any

from fewruns.errors import Conflict, InvalidInput
from fewruns.schemas.analysis import SpecSummary
from fewruns.schemas.campaigns import CampaignChange, CampaignStatus
from fewruns.schemas.methods import SmolyakDesign
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.campaigns.access import Caller
from fewruns.server.campaigns.backend import Backend, Call
from fewruns.server.campaigns.jobs import reference
from fewruns.server.campaigns.ledger import Ledger, encode
from fewruns.server.logs import log
from fewruns.server.modelling.evidence import Evidence
from fewruns_storage import Connection, Database, campaigns, planned

_FLAGS = {"paused", "archived"}


async def create(backend: Backend, spec: CampaignSpec) -> tuple[CampaignStatus, bool]:
    """The campaign's status, and whether it is new."""
    async with backend.transactions.exclusive(f"define {spec.name}"):
        if present := await backend.transactions.read(lambda connection: _same_again(connection, spec)):
            return present, False
        summary, points = await backend.pool.run(reference(design), spec, urgent=True)
        status = await backend.transactions.write(lambda connection: _add(connection, spec, summary, points))
    log.info("campaign created", {"campaign": spec.name})
    return status, True


async def visible(backend: Backend, caller: Caller, *, archived: bool = False) -> list[CampaignStatus]:
    def step(connection: Connection) -> list[CampaignStatus]:
        return [
            Ledger(connection, campaign).status()
            for campaign in campaigns.every(connection)
            if caller.may("reader", campaign.name) and (archived or not campaign.archived)
        ]

    return await backend.transactions.read(step)


async def change(call: Call, request: CampaignChange) -> CampaignStatus:
    given = {name: getattr(request, name) for name in sorted(request.model_fields_set)}
    async with call.backend.transactions.exclusive(f"define {call.name}"):
        old, replay = await call.read(lambda ledger: (ledger.spec, call.recall(ledger, given, CampaignStatus)))
        if replay:
            return replay
        spec = _merged(old, {name: value for name, value in given.items() if name not in _FLAGS})
        summary = await call.backend.pool.run(reference(check), spec, urgent=True) if spec != old else None

        def step(ledger: Ledger) -> CampaignStatus:
            for flag in _FLAGS & given.keys():
                setattr(ledger.campaign, flag, bool(given[flag]))
            if summary is not None:
                _redefine(ledger, spec, summary)
            return ledger.status()

        status = await call.write_once(given, CampaignStatus, step)
    log.info("campaign changed", {"campaign": call.name, "author": call.author, "fields": list(given)})
    return status


async def purge(call: Call) -> CampaignStatus:
    def step(connection: Connection) -> CampaignStatus:
        ledger = Ledger.open(connection, call.name, lock=True)
        if not ledger.campaign.archived:
            raise Conflict(f"only an archived campaign can be erased; archive {call.name!r} first")
        status = ledger.status()
        campaigns.erase(connection, ledger.campaign.id)
        return status

    status = await call.backend.transactions.write(step)
    log.info("campaign erased", {"campaign": call.name, "author": call.author})
    return status


def check(_: Database, spec: CampaignSpec) -> SpecSummary:
    """A job for the pool."""
    from fewruns.server.modelling import planning

    return planning.check(spec)


def design(_: Database, spec: CampaignSpec) -> tuple[SpecSummary, list[str]]:
    """A job for the pool: check a new spec, and make its initial design."""
    from fewruns.server.modelling import planning

    summary = planning.check(spec)
    return summary, [encode(point) for point in planning.initial_points(Evidence(spec, [], {}))]


def _same_again(connection: Connection, spec: CampaignSpec) -> CampaignStatus | None:
    if not (campaign := campaigns.find(connection, spec.name)):
        return None
    if campaign.archived:
        raise Conflict(f"an archived campaign is named {spec.name!r}; restore it, erase it, or choose another name")
    ledger = Ledger(connection, campaign)
    original = CampaignSpec.model_validate_json(campaigns.definition(connection, campaign.id).original)
    if spec not in (original, ledger.spec):
        differing = ", ".join(name for name, value in spec if value != getattr(original, name))
        raise Conflict(f"a campaign named {spec.name!r} exists, and its spec differs in: {differing}")
    return ledger.status()


def _add(connection: Connection, spec: CampaignSpec, summary: SpecSummary, points: list[str]) -> CampaignStatus:
    campaign = campaigns.Campaign(0, spec.name, secrets.token_hex(6), _edition(), time.time(), queued=len(points))
    declared = spec.model_dump_json()
    campaigns.add(connection, campaign, campaigns.Definition(declared, declared, summary.model_dump_json(), "{}"))
    planned.append(connection, campaign.id, points, seen=None)
    return Ledger(connection, campaign).status()


def _merged(spec: CampaignSpec, settings: dict[str, Any]) -> CampaignSpec:
    if "initial_design" in settings:
        old, new = spec.initial_design, settings["initial_design"]
        if not isinstance(old, SmolyakDesign) or new is None or new.level < old.level:
            raise InvalidInput("initial_design: the only change is to raise the level of a Smolyak design")
    return CampaignSpec.parse({name: value for name, value in (dict(spec) | settings).items() if value is not None})


def _redefine(ledger: Ledger, spec: CampaignSpec, summary: SpecSummary) -> None:
    campaign = ledger.campaign
    if spec.initial_design != ledger.spec.initial_design or not campaign.issued:
        campaign.designed = False
    else:  # A default design's size follows the budget, but this one is already being run.
        summary = summary.model_copy(update={"initial_size": ledger.summary.initial_size})
    documents = {"spec": spec.model_dump_json(), "summary": summary.model_dump_json()}
    if (spec.strategy, spec.surrogate) != (ledger.spec.strategy, ledger.spec.surrogate):
        documents["memory"] = "{}"
    campaigns.redefine(ledger.connection, campaign.id, **documents)
    campaign.edition = _edition()
    ledger.replan()


def _edition() -> str:
    return secrets.token_hex(8)
