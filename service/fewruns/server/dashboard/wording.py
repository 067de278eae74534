"""Numbers, names and times as people read them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import groupby

from fewruns.schemas.analysis import Index, OutputIndices
from fewruns.schemas.base import Value


def number(value: Value | None, spread: float | None = None) -> str:
    """Four digits, or with `spread` enough of them to tell apart values that differ by a tenth of it."""
    if not isinstance(value, float):
        return "–" if value is None else str(value)
    digits = 4 if not (spread and value) else min(max(3, 2 + math.ceil(math.log10(abs(value) / spread))), 15)
    text = f"{value:.{digits}g}"
    return (f"{float(text):.0f}" if 1 <= abs(value) < 1e7 and "e" in text else text).replace("-", "−")


def percent(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def quality(q2: float) -> str:
    """Rounded down, so that no fit reads as perfect."""
    return "below −1" if q2 < -1 else f"{min(math.floor(q2 * 1000), 999) / 1000:.3f}".replace("-", "−")


def interval(index: Index) -> str:
    return f"{index.lower:.3f}–{index.upper:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shortened(name: str, length: int, among: Iterable[str] = ()) -> str:
    """The words that most of the names `among` have go first. Then the cut is in the middle, since ends differ most."""
    words = name.split()
    shared = Counter(word for other in among for word in set(other.split())) if len(name) > length else Counter()
    for position in sorted(range(len(words)), key=lambda at: (-shared[words[at]], -at)):
        if len(name) > length and position and shared[words[position]] > 1:
            words[position] = "…"
            name = " ".join(word for word, _ in groupby(words))
    head = (length - 1) // 2
    return name if len(name) <= length else f"{name[:head].rstrip(' …')}…{name[head + 1 - length :].lstrip(' …')}"


def relative(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if abs(seconds) >= size:
            span = counted(round(abs(seconds) / size), unit)
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "within a minute" if seconds > 0 else "just now"


def ranked(indices: OutputIndices) -> list[str]:
    """The inputs by total index, largest first."""
    total = indices.total or {}
    return sorted(total, key=lambda name: -round(total[name].estimate, 4))
