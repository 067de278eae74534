"""Campaigns run through the service's own planning and analysis, without the HTTP around them."""

from dataclasses import replace

import numpy as np

from fewruns.schemas.spec import CampaignSpec
from fewruns.server.modelling import planning, views
from fewruns.server.modelling.evidence import Evidence, RunRecord


def noise_of(problem, share):
    """The standard deviation of a noise that is `share` of the output's own."""
    return share * problem.model(np.random.default_rng(0).random((20_000, problem.space.dimension))).std()


def plans(problem, seed, *, batch=None, noise=0.0, **choices):
    """Yield the evidence after each plan's runs, with the plan that follows. With no `batch`, a lone client's."""
    spec = CampaignSpec.parse(
        {"name": "scorecard", "inputs": problem.inputs, "outputs": ["y"], "seed": seed, **choices}
    )
    evidence, rng, std = Evidence(spec, []), np.random.default_rng(seed), noise and noise_of(problem, noise)
    points = planning.initial_points(evidence)
    for number in range(spec.budget):
        values = problem.model(problem.space.from_rows(points)) + std * rng.standard_normal(len(points))
        runs = [
            RunRecord(len(evidence.runs) + i, "completed", x, {"y": y})
            for i, (x, y) in enumerate(zip(points, values, strict=True))
        ]
        evidence = replace(evidence, runs=(evidence.runs + runs)[: spec.budget])
        left = spec.budget - len(evidence.runs)
        plan = planning.propose(evidence, min(batch or planning.lookahead(len(evidence.runs)), left), number)
        yield evidence, plan
        if not left:
            return
        evidence, points = replace(evidence, memory=plan.memory), plan.points


def indices_at(problem, seed, sizes, **options):
    """The output's indices when one campaign reaches each size."""
    found = []
    for evidence, _ in plans(problem, seed, budget=max(sizes), **options):
        for size in sizes[len(found) :]:
            if size <= len(evidence.runs):
                found.append(views.indices(replace(evidence, runs=evidence.runs[:size])).outputs["y"])
    return found


def table_of(output):
    """Estimates, lower and upper bounds of the first-order indices and then the totals, as (3, indices)."""
    return np.array([(it.estimate, it.lower, it.upper) for it in (*output.first.values(), *output.total.values())]).T
