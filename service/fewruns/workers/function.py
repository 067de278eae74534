"""A Python function as a simulator, called in the worker's own process."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec
from fewruns.workers.outputs import collect, listed
from fewruns.workers.simulator import Job, RunFailed, Shape, Simulator, SimulatorError


class Function(Simulator):
    seconds_to_stop = 1.0  # Nothing can interrupt a thread, so this only lets a result that is there be saved.

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def check(self, spec: CampaignSpec) -> None:
        _takes_keywords(self.function, dict.fromkeys(spec.columns))

    def __call__(self, job: Job) -> Outputs:
        return evaluate(self.function, job.inputs, job.shape)


def evaluate(function: Callable[..., Any], inputs: Mapping[str, Any], shape: Shape) -> Outputs:
    """Call `function` with the inputs as keywords or, if it has one parameter of another name, as a dict."""
    keywords = _takes_keywords(function, inputs)
    try:
        return collect(function(**inputs) if keywords else function(dict(inputs)), shape)
    except RunFailed:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.format_exception(error, error, error.__traceback__ and error.__traceback__.tb_next)  # type: ignore[call-overload]
        raise RunFailed(f"{type(error).__name__}: {error}", "".join(frames)) from None


def _takes_keywords(function: Callable[..., Any], inputs: Mapping[str, Any]) -> bool:
    if not callable(function):
        raise SimulatorError(f"{function!r} is not a function; for a program, use fewruns.workers.Command")
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled code may not say.
        return True
    with suppress(TypeError):
        signature.bind(**inputs)
        return True
    with suppress(TypeError):
        if not signature.bind(inputs).arguments.keys() & inputs.keys():
            return False
    name = getattr(function, "__name__", "the function")
    raise SimulatorError(
        f"{name}{signature} takes neither the inputs {listed(inputs)} as keywords, nor one dict of them"
    )
