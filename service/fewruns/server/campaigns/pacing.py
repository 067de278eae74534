"""How far ahead to plan: far enough that workers never idle, near enough that points follow the results."""

import math

from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.modelling.evidence import lookahead

_LARGEST_CROWD = 64
_BLIND_BATCH = 256


def note_crowd(ledger: Ledger) -> None:
    """Track the recent peak of runs that an ask finds in flight. For a lone client it stays 0."""
    campaign = ledger.campaign
    in_flight = min(campaign.pending, _LARGEST_CROWD)
    if in_flight >= campaign.crowd or campaign.issued - campaign.crowd_at > 2 * campaign.crowd:
        campaign.crowd, campaign.crowd_at = in_flight, campaign.issued


def drop_stale(ledger: Ledger) -> None:
    """Drop points whose model missed over a tenth of the results, beyond those that a crowd cannot help missing.

    A point is planned a round of the workers ahead, and waits in the queue for up to another.
    """
    if ledger.campaign.queued and not _is_blind(ledger):
        ledger.drop_proposals(math.ceil(0.9 * ledger.campaign.results) - 2 * _workers(ledger))


def is_running_low(ledger: Ledger) -> bool:
    """Whether to plan in the background. A lone client never does, so its points follow from the seed alone."""
    reserve = _workers(ledger)
    if reserve and _is_blind(ledger):
        reserve = _blind_batch(ledger) // 2
    return ledger.campaign.queued < reserve


def plan_size(ledger: Ledger, wanted: int) -> int:
    campaign = ledger.campaign
    ahead = _blind_batch(ledger) if _is_blind(ledger) else lookahead(campaign.results) + campaign.crowd
    return max(0, min(ahead + max(0, wanted - campaign.queued - 1), ledger.allowance - campaign.queued))


def _workers(ledger: Ledger) -> int:
    return ledger.campaign.crowd + 1 if ledger.campaign.crowd else 0


def _is_blind(ledger: Ledger) -> bool:
    """Whether results have no bearing on the next points."""
    ignores_outputs = ledger.spec.strategy.method == "space_filling" and ledger.summary.tolerance is None
    return ignores_outputs and not ledger.campaign.failed


def _blind_batch(ledger: Ledger) -> int:
    # Each plan reads every run, so batches grow with the campaign to keep the cost of a point level.
    return max(_BLIND_BATCH, ledger.campaign.runs // 2)
