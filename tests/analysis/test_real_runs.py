"""Other people's simulations, against exact or published indices."""

import csv

from pytest import approx

from tests.support.analysis import estimates
from tests.support.requirements import require_data


def indices_of(create, path, inputs, output):
    campaign = create(inputs=inputs, outputs=[output])
    with require_data(path).open() as file:
        campaign.add_runs(
            {
                "inputs": {law["name"]: float(row[law["name"]]) for law in inputs},
                "outputs": {output: float(row[output])},
            }
            for row in csv.DictReader(file)
        )
    return campaign.indices().outputs[output]


def test_a_finite_element_truss(create):
    means = {"E1": 2.1e11, "A1": 2e-3, "E2": 2.1e11, "A2": 1e-3}
    inputs = [
        {"name": name, "distribution": "lognormal", "mean": mean, "std": mean / 10} for name, mean in means.items()
    ]
    inputs += [{"name": f"P{i}", "distribution": "gumbel", "mean": 5e4, "std": 7.5e3} for i in (1, 6, 2, 5, 3, 4)]
    found = indices_of(create, "truss/train_200.csv", inputs, "deflection")
    for indices, exact in (
        (found.first, [0.36579, 0.01245, 0.00469, 0.03696, 0.07649]),
        (found.total, [0.37113, 0.01263, 0.00476, 0.03751, 0.07760]),
    ):
        assert estimates(indices) == approx([value for value in exact for _ in range(2)], abs=0.005)


def test_an_energy_balance_climate_model(create):
    inputs = [
        {"name": name, "distribution": "normal", "mean": 0.5, "std": 0.02**0.5} for name in ("solar_constant", "albedo")
    ]
    found = indices_of(create, "surfebm/surfebm_40.csv", inputs, "mean_surface_temperature")
    assert estimates(found.first) == approx([0.018, 0.981], abs=0.02)
