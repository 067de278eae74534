"""A database of each schema version, as a server wrote it, opens whole and goes on."""

import shutil
from pathlib import Path

import pytest

from fewruns import Client
from tests.support.specs import linear

SAVED = Path(__file__).parent / "saved"
READER = "fr_the-reader-token-of-the-saved-databases"


@pytest.mark.parametrize("name", sorted(path.name for path in SAVED.glob("*.db")))
def test_a_saved_database_opens_whole(start_server, tmp_path, name):
    server = start_server(database=shutil.copy(SAVED / name, tmp_path))
    campaign = server.client().campaign("saved")
    runs = Client(server.url, READER).campaign("saved").runs()
    assert [run.state for run in runs] == ["completed"] * 12 + ["failed", "excluded", "pending", "completed"]
    assert all(run.outputs == linear(run.inputs) for run in runs if run.state == "completed")
    assert [(event.kind, event.reason) for event in campaign.inspect(1).history] == [("corrected", "wrong unit")]
    assert [(token.name, token.revoked_at is None) for token in campaign.tokens()] == [("lab", True), ("old", False)]
    assert campaign.ask(resume="job-7")[0].tell(linear(runs[14].inputs)).id == 15
    for run in campaign:
        run.tell(linear(run.inputs))
    assert campaign.status().counts.completed == 19
    assert campaign.indices().outputs["y"].first["x2"].estimate == pytest.approx(0.8, abs=0.01)
