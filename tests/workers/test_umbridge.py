import re
from importlib.util import find_spec

import pytest

from fewruns.workers import SimulatorError, UmBridge
from tests.support.requirements import require
from tests.support.specs import uniform
from tests.support.workers import design, until

SERVER = """
import functools, socket, umbridge
from aiohttp import web

class Model(umbridge.Model):
    def get_input_sizes(self, config): return [1, 1]
    def get_output_sizes(self, config): return [1] if self.name == "forward" else [2, 1]
    def supports_evaluate(self): return True
    def __call__(self, parameters, config):
        (x1,), (x2,) = parameters
        if self.name == "series":
            return [[x1, float("-inf")], [x2]]
        if x1 > 0.95:
            raise RuntimeError("diverged")
        return [[float("nan") if x1 > 0.9 else x1 + config["slope"] * x2]]

# serve_models would listen on every interface.
listener = socket.create_server(("127.0.0.1", 0))
run_app = functools.partial(web.run_app, sock=listener)
web.run_app = lambda app, port: run_app(app)
umbridge.serve_models([Model("forward"), Model("series")])
"""


def test_a_real_server_drives_a_campaign_with_a_nan_and_an_exception_among_its_answers(spawn, create, cli):
    require(find_spec("umbridge"), "the package umbridge")
    log = spawn("-u", "-c", SERVER).log
    url = until(lambda: re.search(r"http://127.0.0.1:\d+", log.read_text()))[0]
    campaign = create(**design(20))
    cli("work", campaign.name, "--umbridge", url, "--model", "forward", "--config", '{"slope": 2}', "--jobs", 2)
    reasons = sorted(run.error.splitlines()[0] for run in campaign.runs() if run.error)
    assert reasons == ["the model answered 500 Internal Server Error", "y is nan, not a finite number"]
    assert campaign.indices().outputs["y"].first["x2"].estimate == pytest.approx(0.8, abs=0.01)

    series = create(outputs=["y", {"name": "T", "axis": [0, 1]}], **design(2))
    series.run(UmBridge(url, "series"))
    assert all(run.outputs == {"y": run.inputs["x1"], "T": [None, run.inputs["x2"]]} for run in series.runs())

    with pytest.raises(SimulatorError, match=r"name one of the models .* 'forward', 'series'"):
        create().run(UmBridge(url))
    with pytest.raises(SimulatorError, match="maps 2 numbers to 1, and the campaign maps 1 to 1"):
        create(inputs=[uniform("x")]).run(UmBridge(url, "forward"))


def test_another_kind_of_server_is_named_as_such(create, server):
    with pytest.raises(SimulatorError, match="does not answer as a UM-Bridge server does"):
        create().run(UmBridge(server.url))
