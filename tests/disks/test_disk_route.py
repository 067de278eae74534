"""Disks through the running service."""

import numpy as np
import pytest

from fewruns.errors import NotFound
from tests.support.specs import FILLING, uniform

WIND = {"name": "wind", "distribution": "disk", "radius": 12, "axes": ["a", "b"]}
OUTSIDE = {"initial_design": {"method": "none"}, **FILLING}


def add(http, campaign, runs):
    rows = [{"inputs": inputs, "outputs": outputs} for inputs, outputs in runs]
    http.post(f"{campaign.path}/runs", json={"runs": rows}).raise_for_status()


def winds(count):
    """Speeds and angles in radians, uniform on the disk."""
    unit = np.random.default_rng(0).random((count, 2))
    return zip(12 * np.sqrt(unit[:, 0]), 2 * np.pi * unit[:, 1], strict=True)


def test_both_decompositions_and_the_shapley_values(create, http):
    campaign = create(inputs=[WIND], outputs=["x", "square", "radial"], surrogate={"method": "chaos"}, **OUTSIDE)
    outputs = [{"x": r * np.cos(t), "square": (r * np.cos(t)) ** 2, "radial": np.cos(r / 4)} for r, t in winds(40)]
    add(http, campaign, zip(({"a": r, "b": np.degrees(t)} for r, t in winds(40)), outputs, strict=True))
    view = campaign.disk("wind")
    assert (view.radii[0], view.radii[-1], view.angles[0], view.angles[-1]) == (0, 12, 0, 360)
    for name, horizontal in {"x": 1, "square": 17 / 18, "radial": 1 / 2}.items():
        expected = {"horizontal": horizontal, "vertical": 1 - horizontal}
        assert view.outputs[name].shapley == pytest.approx(expected, abs=0.01)

    slope, (r, cosine) = view.outputs["x"], np.ix_(view.radii, np.cos(np.radians(view.angles)))
    assert slope.polar.shares == pytest.approx({"radial": 0, "angular": 8 / 9, "interaction": 1 / 9}, abs=0.01)
    assert slope.cartesian.shares == pytest.approx({"horizontal": 1, "vertical": 0, "interaction": 0}, abs=0.01)
    assert np.abs(slope.polar.terms["angular"][1:] - 8 * cosine).max() < 0.05
    assert np.abs(slope.polar.terms["interaction"] - (r - 8) * cosine)[1:].max() < 0.05
    assert np.abs(slope.cartesian.terms["horizontal"] - r * cosine).max() < 0.05
    for maps in (view.outputs["square"].polar, view.outputs["square"].cartesian):
        prediction, std = np.array(maps.prediction), np.array(maps.std)
        assert maps.q2 > 0.99
        assert maps.mean + np.sum(list(maps.terms.values()), axis=0) == pytest.approx(prediction)
        assert np.mean(np.abs(prediction - (r * cosine) ** 2) < 3 * std) > 0.9
        assert 0 < std.max() < 3
        assert np.ptp(prediction[0]) + np.abs(prediction[:, 0] - prediction[:, -1]).max() < 1e-6


@pytest.mark.parametrize(
    ("fields", "carried", "east"),
    [
        ({"convention": "compass"}, lambda r, t: (r, 90 - np.degrees(t)), 90),
        ({"convention": "compass", "unit": "radians"}, lambda r, t: (r, np.pi / 2 - t), np.pi / 2),
        ({"coordinates": "cartesian"}, lambda r, t: (r * np.cos(t), r * np.sin(t)), 0),
    ],
)
def test_horizontal_is_east_in_every_convention(create, http, fields, carried, east):
    campaign = create(inputs=[WIND | fields], **OUTSIDE)
    add(http, campaign, [(dict(zip("ab", carried(r, t), strict=True)), {"y": r * np.cos(t)}) for r, t in winds(20)])
    view = campaign.disk("wind")
    output = view.outputs["y"]
    assert output.shapley["horizontal"] == pytest.approx(1, abs=0.01)
    for maps in (output.polar, output.cartesian):
        assert view.angles[np.argmax(maps.prediction[-1][:-1])] == pytest.approx(east)


def test_other_inputs_and_the_steps_of_a_series_are_averaged(create, http):
    outputs = [{"name": "y", "axis": [0, 1]}, {"name": "balanced", "axis": [0, 1]}, "flat"]
    campaign = create(inputs=[uniform("u"), WIND], outputs=outputs, **OUTSIDE)
    assert campaign.disk("wind").outputs == {"y": None, "balanced": None, "flat": None}
    runs = [
        ({"u": u, "a": r, "b": np.degrees(t)}, {"y": [20 * u, 4 * u * r * np.sin(t)], "balanced": [u, -u], "flat": 1})
        for u, (r, t) in zip(np.random.default_rng(1).random(40), winds(40), strict=True)
    ]
    add(http, campaign, runs)
    view = campaign.disk("wind")
    output, north = view.outputs["y"], np.outer(view.radii, np.sin(np.radians(view.angles)))
    assert view.outputs["balanced"] is view.outputs["flat"] is None
    assert output.shapley["vertical"] == pytest.approx(1, abs=0.01)
    assert np.abs(output.cartesian.prediction - (5 + north)).max() < 0.1
    assert output.cartesian.explained == pytest.approx(48 / (48 + 100 / 12 + 16), abs=0.01)
    # In polar terms u·north is an interaction of three factors, which kriging can only approximate.
    assert output.polar.explained == pytest.approx(36 / (36 + 100 / 12 + 12), abs=0.1)


@pytest.mark.parametrize("name", ["u", "a", "nothing"])
def test_a_name_that_is_not_a_disk_is_answered_with_the_disks(create, name):
    with pytest.raises(NotFound, match="'wind'"):
        create(inputs=[uniform("u"), WIND], **OUTSIDE).disk(name)


@pytest.mark.parametrize("surrogate", ["kriging", "spectral_gp", "chaos"])
def test_angles_wrap_and_the_centre_is_one_point(create, http, surrogate):
    campaign = create(inputs=[WIND], surrogate={"method": surrogate}, **OUTSIDE)
    places = [(6, 0), (6, 360), (6, -10), (0, 40), (0, 220), *((r, np.degrees(t)) for r, t in winds(35))]
    add(http, campaign, [({"a": r, "b": t}, {"y": r * np.cos(np.radians(t))}) for r, t in places])
    output = campaign.indices().outputs["y"]
    found = output.first["a"].estimate, output.first["b"].estimate, output.second[0].estimate
    assert found == pytest.approx((0, 8 / 9, 1 / 9), abs=0.01)
    same = [(9, 0), (9, 360), (9, -10), (9, 350), (0, 40), (0, 220)]
    means = campaign.predict({"a": r, "b": t} for r, t in same).outputs["y"].mean
    assert means[::2] == pytest.approx(means[1::2], abs=1e-6)


@pytest.mark.parametrize("coordinates", ["polar", "cartesian"])
def test_proposals_stay_on_the_disk_and_the_rim_survives_export_and_import(create, http, coordinates):
    inputs = [WIND | {"radius": 0.3, "coordinates": coordinates}]
    first, second = (create(inputs=inputs, **OUTSIDE) for _ in range(2))
    rim = [(0.3, np.degrees(t)) if coordinates == "polar" else (0.3 * np.cos(t), 0.3 * np.sin(t)) for t in range(20)]
    add(http, first, [({"a": a, "b": b}, {"y": a}) for a, b in rim])
    for run in first.ask(20):
        a, b = run.inputs["a"], run.inputs["b"]
        assert 0 <= (a if coordinates == "polar" else np.hypot(a, b)) <= 0.3
        run.tell({"y": a})

    exported = http.get(f"{first.path}/runs", params={"format": "csv"}).raise_for_status()
    http.post(f"{second.path}/runs", content=exported.content, headers={"Content-Type": "text/csv"}).raise_for_status()
    before, after = ([run["inputs"] for run in http.get(f"{it.path}/runs").json()["runs"]] for it in (first, second))
    assert len(before) == 40
    assert after == before
