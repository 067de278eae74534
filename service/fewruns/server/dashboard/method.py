"""How a campaign was run and analysed, in words that can go into a study."""

from importlib.metadata import version

from fewruns.schemas import methods
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.schemas.inputs import Disk, Input
from fewruns.server.dashboard.wording import counted

_DESIGNS = {
    "lhs": "a Latin hypercube",
    "sobol": "a scrambled Sobol’ sequence",
    "optimal": "an optimal design",
    "smolyak": "a Smolyak sparse grid",
}
_STRATEGIES = {
    "targeted": "where a result would narrow the indices most",
    "pdr": "by predictive divergence resampling, where resampled models disagree",
    "gp_variance": "where a Gaussian process is least sure",
    "space_filling": "to fill the space, whatever the results",
}
_SURROGATES = {
    "spectral_gp": "a Gaussian process on the inputs’ orthonormal bases",
    "kriging": "a Gaussian process with a stationary kernel (kriging)",
    "chaos": "a polynomial chaos expansion",
}
_CHAOS_PAPER = (
    "Martinez, Gazut, Crestaux and Le Maître, “Analyse de sensibilité par polynômes de chaos et planification active”"
)
_DISK_PAPER = "Padonou and Roustant, “Analyse de sensibilité en domaine circulaire”"


def describe(status: CampaignStatus) -> str:
    spec, counts = status.spec, status.counts
    outside = counts.pending + counts.completed + counts.failed + status.excluded - status.proposed
    sentences = [f"This analysis was made with fewruns {version('fewruns')} (seed {spec.seed})."]
    if status.proposed and status.initial_size and spec.initial_design.method in _DESIGNS:
        design = _DESIGNS[spec.initial_design.method] + _options(spec.initial_design)
        sentences.append(f"The initial design is {design} of {counted(status.initial_size, 'run')}.")
    if status.proposed and spec.strategy.method in _STRATEGIES:
        sentences.append(f"Further runs are chosen {_STRATEGIES[spec.strategy.method]}{_options(spec.strategy)}.")
    if outside:
        sentences.append(f"It includes {counted(outside, 'run')} made outside the campaign.")
    if left_out := [
        f"{count:,} {why}" for why, count in (("failed", counts.failed), ("excluded", status.excluded)) if count
    ]:
        sentences.append(f"Some runs are left out: {' and '.join(left_out)}.")
    fitted = f", fitted to {counted(counts.completed, 'completed run')}," if counts.completed else ""
    sentences += [
        f"The surrogate{fitted} is {_SURROGATES[spec.surrogate.method]}{_options(spec.surrogate)}.",
        "The Sobol’ indices are shares of the variance of its mean response, with the inputs independent and "
        "following the laws listed here. Their 95% intervals allow for the surrogate’s estimated error and the number "
        "of results. Q² is the share of the results’ variance that leave-one-out predictions explain.",
    ]
    if any(output.axis for output in spec.outputs):
        sentences.append("The indices of a series are those of its steps, weighted by their variances.")
    if spec.surrogate.method == "chaos" or spec.strategy.method == "pdr":
        sentences.append(f"For polynomial chaos and divergence resampling, see {_CHAOS_PAPER}.")
    if any(isinstance(law, Disk) for law in spec.inputs):
        sentences.append(f"The maps on a disk come from kriging with centred kernels, after {_DISK_PAPER}.")
    return " ".join(sentences)


def parameters(law: Input) -> str:
    return _spelt(law.model_dump(exclude={"name", "distribution"}, exclude_none=True))


def _options(choice: methods.InitialDesign | methods.Strategy | methods.Surrogate) -> str:
    options = _spelt(choice.model_dump(exclude={"method", "size"}, exclude_none=True))
    return f" ({options})" if options else ""


def _spelt(fields: dict[str, object]) -> str:
    def spell(value: object) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(map(spell, value))
        return f"{value:.7g}".replace("-", "−") if isinstance(value, float) else str(value)

    return "; ".join(f"{name}\N{NO-BREAK SPACE}{spell(value)}" for name, value in fields.items())
