"""A model behind the UM-Bridge protocol as a simulator."""

import json
import re
import time
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

import httpx

from fewruns.schemas.inputs import Categorical, Constant
from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec
from fewruns.workers.outputs import collect, listed
from fewruns.workers.simulator import Job, RunFailed, Simulator, SimulatorError, shape_of

_RESTART_SECONDS = 60
_NOT_FINITE = re.compile(r"-?\b(?:nan|inf|None)\b")  # As the Python server prints them.


class UmBridge(Simulator):
    """The campaign's inputs fill the model's input vectors in order, and its output vectors fill the outputs.

    `model` is needed if the server has several. `config` is sent with each request.
    """

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        config: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        self.url, self.model, self.config, self.timeout = url.rstrip("/"), model, dict(config or {}), timeout
        self._sizes: list[int] = []

    def check(self, spec: CampaignSpec) -> None:
        for law in spec.inputs:
            values = law.values if isinstance(law, Categorical) else [law.value] if isinstance(law, Constant) else []
            if any(isinstance(value, str) for value in values):
                raise SimulatorError(f"UM-Bridge carries only numbers, and the input {law.name!r} has text values")
        models = self._enquire("GET", "/Info", "models")
        if self.model is None and len(models) == 1:
            self.model = models[0]
        if self.model not in models:
            raise SimulatorError(f"name one of the models that {self.url} has: {listed(models)}")
        self._sizes = self._enquire("POST", "/InputSizes", "inputSizes")
        gives = sum(self._enquire("POST", "/OutputSizes", "outputSizes"))
        needs = sum(steps or 1 for steps in shape_of(spec).values())
        if (sum(self._sizes), gives) != (len(spec.columns), needs):
            raise SimulatorError(
                f"the model {self.model!r} maps {sum(self._sizes)} numbers to {gives}, "
                f"and the campaign maps {len(spec.columns)} to {needs}"
            )

    def __call__(self, job: Job) -> Outputs:
        numbers = map(float, job.inputs.values())
        response = self._evaluate(job, [list(islice(numbers, size)) for size in self._sizes])
        if not response.is_success:
            raise RunFailed(f"the model answered {response.status_code} {response.reason_phrase}", response.text)
        try:
            values = [
                value for vector in json.loads(_NOT_FINITE.sub("NaN", response.text))["output"] for value in vector
            ]
        except (ValueError, LookupError, TypeError):
            raise RunFailed("the model's answer has no output", response.text) from None
        if len(values) != sum(steps or 1 for steps in job.shape.values()):
            raise RunFailed(f"the model gave {len(values)} numbers, which is not what it declared", response.text)
        rest = iter(values)
        return collect(
            {name: list(islice(rest, steps)) if steps else next(rest) for name, steps in job.shape.items()}, job.shape
        )

    def __str__(self) -> str:
        return self.url

    def _evaluate(self, job: Job, vectors: list[list[float]]) -> httpx.Response:
        """A model that is not there says nothing about the point. One that dies while it has the point does."""
        deadline = time.monotonic() + _RESTART_SECONDS
        while True:
            try:
                return job.wait_for(partial(self._send, "POST", "/Evaluate", self.timeout, input=vectors), self.timeout)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if time.monotonic() > deadline:
                    raise SimulatorError(f"cannot reach the model at {self.url}: {error}") from None
                job.pause(1)
            except httpx.HTTPError as error:
                raise RunFailed(f"the model gave no answer: {error or type(error).__name__}") from None

    def _enquire(self, method: str, path: str, field: str) -> list[Any]:
        try:
            return list(self._send(method, path, 60).json()[field])
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SimulatorError(f"cannot reach the model at {self.url}: {error}") from None
        except (ValueError, LookupError, TypeError):
            raise SimulatorError(f"{self.url}{path} does not answer as a UM-Bridge server does") from None

    def _send(self, method: str, path: str, timeout: float | None, **fields: object) -> httpx.Response:
        return httpx.request(
            method,
            self.url + path,
            json={"name": self.model, "config": self.config, **fields} if method == "POST" else None,
            timeout=httpx.Timeout(timeout and timeout + 1, connect=10),
            verify=not self.url.startswith("http://"),  # Loading certificates is slow.
            trust_env=False,  # A cluster's proxy cannot reach its nodes.
        )
