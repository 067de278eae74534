"""What the service concludes from a campaign's runs."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from fewruns.schemas.base import Reply, Value

if TYPE_CHECKING:
    from pandas import DataFrame

Status = Literal["ok", "poor_fit", "too_few_runs", "constant_output"]


class InputSummary(Reply):
    """How an input's law was understood."""

    name: str
    distribution: str
    quantiles: dict[str, float] = Field(default_factory=dict, description="Its value at some probabilities.")
    mu_log: float | None = None
    sigma_log: float | None = None


class SpecSummary(Reply):
    """What a spec comes to once its defaults are filled in."""

    initial_size: int
    budget: int
    tolerance: float | None
    inputs: list[InputSummary]


class Index(Reply):
    """A share of the variance, with its 95% interval."""

    estimate: float
    lower: float
    upper: float


class PairIndex(Index):
    """The share of two inputs' interaction alone."""

    inputs: tuple[str, str]


class GroupIndices(Reply):
    first: Index
    total: Index


class Notice(Reply):
    """Something to know before trusting the indices."""

    code: str
    message: str


class StepIndices(Reply):
    """One step of a series. Its indices are null where the output does not vary, or is mostly missing."""

    at: float
    mean: float | None = None
    variance: float | None = None
    first: dict[str, Index] | None = None
    total: dict[str, Index] | None = None


class OutputIndices(Reply):
    """Indices are null, never zero, when the status is `too_few_runs` or `constant_output`."""

    status: Status
    runs: int = Field(description="The results that this output's fit used.")
    mean: float | None = None
    variance: float | None = None
    q2: float | None = Field(None, description="The share of the results' variance that leave-one-out predicts.")
    noise_share: float | None = None
    first: dict[str, Index] | None = None
    total: dict[str, Index] | None = None
    second: list[PairIndex] | None = Field(None, description="The largest pairs, largest first.")
    groups: dict[str, GroupIndices] | None = None
    steps: list[StepIndices] | None = None
    warnings: list[Notice] = Field(default_factory=list)

    @property
    def half_width(self) -> float | None:
        """The widest first-order or total interval's half-width: what `tolerance` is compared with."""
        indices = [*(self.first or {}).values(), *(self.total or {}).values()]
        return max(((index.upper - index.lower) / 2 for index in indices), default=None)


class Indices(Reply):
    runs: int
    stale: bool = False
    outputs: dict[str, OutputIndices]

    def to_pandas(self) -> "DataFrame":
        """A row for each output and input. Needs pandas."""
        import pandas

        rows = [
            (name, factor, *first.model_dump().values(), *(output.total or {})[factor].model_dump().values())
            for name, output in self.outputs.items()
            for factor, first in (output.first or {}).items()
        ]
        columns = [kind + end for kind in ("first", "total") for end in ("", "_lower", "_upper")]
        return pandas.DataFrame(rows, columns=["output", "input", *columns]).set_index(["output", "input"])

    def __str__(self) -> str:
        lines = []
        for name, output in self.outputs.items():
            quality = "" if output.q2 is None else f", Q² {output.q2:.3f}"
            lines.append(f"{name}: {output.status}, {output.runs} runs{quality}")
            if output.first and output.total:
                width = max(map(len, output.first))
                lines.append(f"  {'':{width}}  {'first order':22}  total")
                for factor in output.first:
                    pair = output.first[factor], output.total[factor]
                    cells = (f"{it.estimate:.3f} ({it.lower:.3f} to {it.upper:.3f})" for it in pair)
                    lines.append("  ".join(["", factor.ljust(width), *cells]))
            lines += [f"  warning: {warning.message}" for warning in output.warnings]
        return "\n".join(lines)


class History(Reply):
    """The indices that the first results alone give, at growing counts. The last entry is the present one."""

    history: list[Indices]


class MainEffect(Reply):
    """E[y | input] − E[y] at each value, with a 95% band."""

    values: list[Value]
    effect: list[float]
    lower: list[float]
    upper: list[float]


class PairEffect(Reply):
    """The interaction alone. `effect[j][i]` is at `values[0][i]` and `values[1][j]`."""

    inputs: tuple[str, str]
    values: tuple[list[Value], list[Value]]
    effect: list[list[float]]


class OutputEffects(Reply):
    main: dict[str, MainEffect]
    pairs: list[PairEffect]


class Effects(Reply):
    """A series is described by its mean over the steps. An output with no fit is null."""

    outputs: dict[str, OutputEffects | None]


class Histogram(Reply):
    edges: list[float]
    probabilities: list[float]


class Exceedance(Index):
    """The probability that the output is above the threshold."""

    threshold: float


class OutputDistribution(Reply):
    mean: float
    std: float
    quantiles: dict[str, float]
    histogram: Histogram
    exceedance: Exceedance | None = None


class Distribution(Reply):
    """The law of the mean response under the inputs' laws. A series is described by its mean over the steps."""

    outputs: dict[str, OutputDistribution | None]


class OutputValidation(Reply):
    runs: list[int]
    observed: list[float]
    predicted: list[float]
    q2: float


class Validation(Reply):
    """Each result beside its prediction from the other results. A series is described by its mean over the steps."""

    outputs: dict[str, OutputValidation | None]


class Prediction(Reply):
    """A number for each point; for a series, a list."""

    mean: list[float] | list[list[float | None]]
    std: list[float] | list[list[float | None]]


class Predictions(Reply):
    outputs: dict[str, Prediction | None]


class ChaosTerm(Reply):
    degrees: dict[str, int] = Field(description="Each input's basis function in this term; none for the mean.")
    coefficient: float


class Coefficients(Reply):
    """Each scalar output's expansion on the inputs' orthonormal bases."""

    outputs: dict[str, list[ChaosTerm] | None]


class DiskMaps(Reply):
    """Maps on a disk's grid, each as [radius][angle]. The mean and the `terms` add up to the prediction."""

    q2: float
    mean: float
    shares: dict[str, float] = Field(description="Each term's share of the three terms' variance.")
    explained: float = Field(description="The share of the whole model's variance that the three terms hold.")
    terms: dict[str, list[list[float]]]
    prediction: list[list[float]]
    std: list[list[float]]


class OutputDisk(Reply):
    """`polar` has the terms radial, angular and interaction; `cartesian` has horizontal, vertical and interaction."""

    polar: DiskMaps
    cartesian: DiskMaps
    shapley: dict[str, float]


class DiskView(Reply):
    """The grid is in the disk's own units and convention. An output with no fit is null."""

    radii: list[float]
    angles: list[float]
    outputs: dict[str, OutputDisk | None]
