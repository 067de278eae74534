"""Three answers in plain words: which inputs matter, whether to trust that, and whether to run more."""

from typing import Literal, NamedTuple

from fewruns.schemas.analysis import OutputIndices
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.server.dashboard.wording import counted, listed, percent, quality, ranked, shortened

_NEGLIGIBLE = 0.01
_USUAL_TOLERANCE = 0.02
_NAMED = 3


class Answer(NamedTuple):
    headline: str
    detail: str
    tone: Literal["good", "care", "bad", "plain"] = "plain"


def what_matters(output: str, indices: OutputIndices) -> Answer:
    first, total, output = indices.first, indices.total, shortened(output, 60)
    if indices.status == "constant_output":
        return Answer("None so far", f"Every result for {output} is the same.")
    if not (first and total):
        return Answer("Too early to say", f"There are no indices for {output} until a few results are in.")
    names = ranked(indices)
    short = {name: shortened(name, 70, names) for name in names}
    if indices.status == "poor_fit":
        guess = f"The best guess is {short[names[0]]}, but its share of the variance may be anything"
        return Answer("Too early to say", f"{guess} from {total[names[0]].lower:.0%} to {total[names[0]].upper:.0%}.")

    # An input leads alone only if its whole interval is above every other.
    leaders = [name for name in names if total[name].upper >= total[names[0]].lower]
    headline = f"{listed([short[name] for name in leaders])} {'matter' if leaders[1:] else 'matters'} most"
    if len(leaders) > _NAMED or (leaders[1:] and len(headline) > 80):
        headline = f"{len(leaders)} inputs share the lead"
    shown = [name for name in names[:_NAMED] if total[name].estimate >= _NEGLIGIBLE] or names[:1]
    variance = f"the variance of {output}" if len(output) < 25 else "the variance"
    subject = short[names[0]] if leaders[1:] else "It"
    sentences = [f"{subject} has a part in {percent(total[names[0]].estimate)} of {variance}."]
    if others := [f"{shortened(name, 40, names)} ({percent(total[name].estimate)})" for name in shown[1:]]:
        sentences.append(f"Next {'come' if others[1:] else 'comes'} {listed(others)}.")
    if idle := [name for name in names if total[name].upper < _NEGLIGIBLE]:
        which = listed([short[name] for name in idle]) if len(", ".join(idle)) < 20 else None
        sentences.append(f"{which or counted(len(idle), 'input')} could be held fixed.")
    elif hidden := [name for name in shown if first[name].upper < 0.2 * total[name].lower]:
        sentences.append(f"{short[hidden[0]]} acts mostly through interactions.")
    return Answer(headline, " ".join(sentences))


def can_trust(indices: OutputIndices) -> Answer:
    if indices.status == "constant_output":
        return Answer("Check the simulator", "An output that never changes may not be reading its inputs.", "care")
    if indices.q2 is None:
        return Answer("Nothing to judge yet", "Each result will be checked against a prediction from the others.")
    fit = f"Predicting each of the {indices.runs:,} results from the others gives Q² {quality(indices.q2)}."
    if (noise := indices.noise_share or 0) >= 0.05:
        fit += f" Noise makes up {percent(noise)} of their variance."
    if indices.status == "poor_fit":
        return Answer("No", f"{fit} Read the intervals, not the estimates.", "bad")
    if indices.warnings:
        return Answer("With care", f"{fit} Read the {'warnings' if indices.warnings[1:] else 'warning'} below.", "care")
    if (indices.half_width or 0) > 0.1:
        return Answer("Only roughly", f"{fit} The intervals are still wide.", "care")
    return Answer("Yes", f"{fit} No check raised a warning.", "good")


def has_enough(status: CampaignStatus, indices: OutputIndices) -> Answer:
    left = max(status.budget - status.proposed, 0) + status.counts.pending
    ahead = f"The budget allows {counted(left, 'more run')}."
    if status.reason in ("budget", "exhausted"):
        spent = status.reason == "budget"
        ahead = "The budget is spent: raise it to go on." if spent else "The campaign has no more runs to propose."
    if (width := indices.half_width) is None:
        design = f"The initial design has {counted(status.initial_size, 'run')}. " if status.initial_size else ""
        return Answer("No" if status.reason else "Not yet", design + ahead)
    tolerance = status.tolerance or _USUAL_TOLERANCE
    against = f"{'the' if status.tolerance else 'the usual'} tolerance of ±{tolerance:g}"
    if width > tolerance or indices.status != "ok":
        detail = f"The widest interval is ±{width:.3f}, against {against}. {ahead}"
        return Answer("No" if status.reason else "Not yet", detail, "care")
    detail = f"Every index is known to ±{width:.3f}, within {against}."
    if not status.reason and status.counts.completed + status.counts.failed < status.initial_size:
        return Answer("Nearly", f"{detail} Finish the initial design to be sure.", "care")
    return Answer("Yes, for this output" if status.spec.outputs[1:] else "Yes", detail, "good")
