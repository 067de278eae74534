"""Bring runs to a campaign, and read its indices."""

import numpy as np

from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points


def latin_rows(campaign, size, seed=0):
    space = space_of(law.model_dump() for law in campaign.spec.inputs)
    return space.to_rows(latin_points(space, size, rng=np.random.default_rng(seed)))


def bring(campaign, rows, simulate):
    """Add outside runs, and give the indices of y. `simulate` takes the inputs by name."""
    campaign.add_runs({"inputs": row, "outputs": _named(simulate(**row))} for row in rows)
    return campaign.indices().outputs["y"]


def finish(campaign, simulate):
    """Run the campaign to its end, one point at a time, and give the indices of y."""
    for run in campaign:
        run.tell(_named(simulate(**run.inputs)))
    return campaign.indices().outputs["y"]


def estimates(indices):
    return [index.estimate for index in indices.values()]


def codes(output):
    return {warning.code for warning in output.warnings}


def _named(outputs):
    return outputs if isinstance(outputs, dict) else {"y": outputs}
