"""Kriging with centred kernels, against brute-force quadrature, finite differences and exact indices."""

from functools import reduce
from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats

from fewruns_designs.gp.centred import CIRCULAR, Wendland
from fewruns_designs.gp.centred_sum import FREE_PAIRS, CentredSum
from fewruns_designs.gp.disk_centre import PinnedSum
from fewruns_designs.gp.kernel import Kernel
from fewruns_designs.gp.kriging import MANY_FACTORS, fit_kriging
from fewruns_designs.gp.posterior import LARGEST_EXACT
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.surrogate import Surrogate
from tests.support.specs import uniform

DISK = {"name": "disk", "distribution": "disk", "radius": 1, "axes": ["r", "theta"]}
LABELS = {"name": "c", "distribution": "categorical", "values": ["a", "b", "c"], "weights": [1, 2, 5]}
NORMAL = {"name": "n", "distribution": "normal", "mean": 3, "std": 2}
MIXED = space_of([LABELS, DISK, NORMAL])


def gauss(lower, upper, density=np.ones_like, size=101):
    nodes, weights = special.roots_legendre(size)
    nodes = lower + (upper - lower) * (nodes + 1) / 2
    return nodes, weights * density(nodes) / (weights @ density(nodes))


def halves(density):
    """A rule for a density on [0, 1] that has a kink at 1/2 and is symmetric about it."""
    nodes, weights = gauss(0, 0.5, density, 50)
    return np.r_[nodes, 1 - nodes], np.r_[weights, weights] / 2


CIRCLE = (np.arange(250) + 0.3) * 360 / 250, np.full(250, 1 / 250)
# Each case has its inputs, and for each factor some values and weights that owe nothing to the model's own rules.
CASES = {
    "disk": ([DISK], [gauss(0, 1, lambda r: r), CIRCLE]),
    "square": ([uniform("x"), uniform("y")], [gauss(0, 1), gauss(0, 1)]),
    "normal and angle": (
        [NORMAL, {"name": "a", "distribution": "angle"}],
        [gauss(-11, 17, stats.norm(3, 2).pdf, 201), CIRCLE],
    ),
    "labels, integer and triangle": (
        [
            LABELS,
            {"name": "k", "distribution": "integer", "lower": 1, "upper": 5},
            {"name": "t", "distribution": "triangular", "lower": 0, "mode": 0.5, "upper": 1},
        ],
        [(LABELS["values"], np.array([1, 2, 5]) / 8), (np.arange(1, 6), np.full(5, 0.2)), halves(lambda t: t)],
    ),
}


def fitted(space, function, size, seed=0):
    points = latin_points(space, size, rng=np.random.default_rng(seed))
    return fit_kriging(space, points, function(*space.to_values(points).T))


def wavy(points):
    return 50 + 7 * np.exp(points[:, 0] * np.cos(2 * np.pi * points[:, -1] - 1)) + np.sin(3 * points.sum(axis=1))


def wavy_model(space, size=30):
    points = latin_points(space, size, rng=np.random.default_rng(0))
    return fit_kriging(space, points, wavy(points))


@pytest.mark.parametrize("case", CASES)
def test_closed_forms_agree_with_quadrature_of_the_mean(case):
    inputs, rules = CASES[case]
    space = space_of(inputs)
    model, axes = wavy_model(space), range(space.dimension)
    units = [law.to_unit(values) for law, (values, _) in zip(space.laws, rules, strict=True)]
    grid, weights = np.stack(np.meshgrid(*units, indexing="ij"), axis=-1), np.ix_(*(rule[1] for rule in rules))

    def on_grid(kept):
        return model.averaged(kept).mean(grid.reshape(-1, space.dimension)).reshape(grid.shape[:-1])

    def integral(values, over):
        return reduce(lambda left, axis: (left * weights[axis]).sum(axis, keepdims=True), over, values)

    prediction = model.mean(grid.reshape(-1, space.dimension)).reshape(grid.shape[:-1])
    whole, mean = model.decompose(), integral(prediction, axes).item()
    mains = [integral(prediction, set(axes) - {i}) - mean for i in axes]
    brute = {(i, i): mains[i] for i in axes}
    closed = {(i, i): on_grid([i]) - whole.mean for i in axes}
    for i, j in combinations(axes, 2):
        brute[i, j] = integral(prediction, set(axes) - {i, j}) - mains[i] - mains[j] - mean
        closed[i, j] = on_grid([i, j]) - closed[i, i] - closed[j, j] - whole.mean

    small = 1e-6 * np.sqrt(whole.variance)
    assert whole.mean == pytest.approx(mean, abs=small)
    assert whole.variance == pytest.approx(integral((prediction - mean) ** 2, axes).item(), rel=1e-6)
    assert np.abs(whole.mean + sum(closed.values()) - prediction).max() < small
    for pair, term in closed.items():
        assert model.variances[pair] == pytest.approx(integral(brute[pair] ** 2, axes).item(), abs=small**2 * 1e6)
        assert max(np.abs(integral(term, [axis])).max() for axis in pair) < small


@pytest.mark.parametrize("circular", CIRCULAR)
@pytest.mark.parametrize("extra", [0, FREE_PAIRS])
def test_the_gradient_agrees_with_finite_differences(circular, extra):
    space = space_of([LABELS, DISK, NORMAL, *(uniform(f"x{i}") for i in range(extra))])
    term, rng = PinnedSum(CentredSum(space, circular, 20)), np.random.default_rng(0)
    points = rng.random((12, space.dimension))
    points[0, 1] = 0
    sites, alpha, w = term.plain.encode(space.snap(points)), rng.normal(size=12), rng.normal(size=(12, 12))
    theta = term.prior.start + rng.uniform(0, 0.5, len(term.prior.start))
    traces, moves = term.gram(theta, sites)[1](w, alpha)
    steps = 1e-5 * np.eye(len(theta))
    slopes = np.array([term.between(theta + h, sites, sites) - term.between(theta - h, sites, sites) for h in steps])
    assert traces == pytest.approx((slopes * w).sum(axis=(1, 2)) / 2e-5, abs=1e-6)
    assert moves == pytest.approx((slopes @ alpha).T / 2e-5, abs=1e-6)


@pytest.mark.parametrize("circular", CIRCULAR)
def test_the_kernel_is_a_covariance_for_any_parameters(circular):
    term, rng = PinnedSum(CentredSum(MIXED, circular, 20)), np.random.default_rng(0)
    points = MIXED.snap(rng.random((60, 4)) * (rng.random((60, 4)) > 0.1))
    for _ in range(10):
        theta = np.clip(term.prior.mean + 2 * rng.normal(size=len(term.prior.mean)), term.prior.lower, term.prior.upper)
        kernel = Kernel(term.plain.encode, [term], theta)
        matrix = kernel(points, points)
        assert matrix == pytest.approx(matrix.T)
        assert kernel.diagonal(points) == pytest.approx(matrix.diagonal())
        assert np.linalg.eigvalsh(matrix).min() > -1e-10 * matrix.max()


@pytest.mark.parametrize("reach", [np.pi, 1.0, 0.2])
def test_wendlands_centring_constant_is_the_closed_form(reach):
    assert Wendland(10).means(np.pi / reach, np.zeros(1), False) == pytest.approx(2 * reach / (np.pi * (4 + 2)))


def test_swapping_factors_is_predicting_at_the_mixed_points():
    model, (base, other) = wavy_model(MIXED), np.random.default_rng(0).random((2, 20, 4))
    base[0, 1] = other[1, 1] = 0
    subsets = [(), [0], [1], [2], [3], [1, 2], [0, 3], [0, 1, 2, 3]]
    assert model.swapped(base, other, subsets) == pytest.approx(Surrogate.swapped(model, base, other, subsets))


def test_ishigami_has_its_exact_indices_and_groups():
    space = space_of([uniform(name, -np.pi, np.pi) for name in "abc"])
    model = fitted(space, lambda a, b, c: np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2, 120)
    whole = model.decompose([[0, 2], [1, 2]])
    assert (whole.mean, whole.variance) == pytest.approx((3.5, 13.8446), rel=0.02)
    assert whole.shares.first == pytest.approx([0.3139, 0.4424, 0], abs=0.01)
    assert whole.shares.total == pytest.approx([0.5576, 0.4424, 0.2437], abs=0.01)
    assert whole.shares.group_first == pytest.approx([0.5576, 0.4424], abs=0.01)
    assert whole.shares.group_total == pytest.approx([0.5576, 0.6861], abs=0.01)


@pytest.mark.parametrize(
    "law",
    [
        {"distribution": "loguniform", "lower": 1e-2, "upper": 1},
        {"distribution": "normal", "mean": 1e6, "std": 0.01},
        {"distribution": "normal", "mean": 0, "std": 1, "lower": 0},
        {"distribution": "lognormal", "mean": 5, "std": 1},
        {"distribution": "beta", "alpha": 0.5, "beta": 2, "lower": 0, "upper": 1},
        {"distribution": "gamma", "shape": 4, "scale": 1},
        {"distribution": "weibull", "shape": 2, "scale": 1},
        {"distribution": "gumbel", "mean": 0, "std": 1},
        {"distribution": "integer", "lower": 0, "upper": 1},
        {"distribution": "integer", "lower": 0, "upper": 1000},
    ],
    ids=lambda law: "-".join(map(str, law.values())),
)
def test_every_law_gets_its_share(law):
    space = space_of([{"name": "x", **law}, uniform("u")])
    sample = space.laws[0].quantile((np.arange(4096) + 0.5) / 4096)
    model = fitted(space, lambda x, u: (x - sample.mean()) / sample.std() + np.sqrt(3) * u, 30)
    assert model.decompose().shares.first == pytest.approx([0.8, 0.2], abs=0.01)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-12), (-5, -1)])
def test_the_outputs_units_do_not_matter(offset, scale):
    whole = fitted(space_of([uniform("a"), uniform("b")]), lambda a, b: offset + scale * (a + 2 * b), 12).decompose()
    assert whole.shares.first == pytest.approx([0.2, 0.8], abs=1e-3)
    assert (whole.mean - offset) / scale == pytest.approx(1.5, abs=1e-3)
    assert whole.variance / scale**2 == pytest.approx(5 / 12, abs=1e-3)


def test_a_pair_with_no_main_effects_is_found_among_many_inputs():
    space = space_of([uniform(f"x{i}", -1, 1) for i in range(MANY_FACTORS + 2)])
    shares = fitted(space, lambda *x: x[0] + np.sqrt(3) * x[4] * x[15], 120).decompose().shares
    assert (shares.first[0], shares.pairs[4, 15]) == pytest.approx((0.5, 0.5), abs=0.01)


def test_many_noisy_runs_give_the_indices_and_the_noise():
    space, rng = space_of([uniform("a"), uniform("b")]), np.random.default_rng(0)
    points = rng.random((LARGEST_EXACT + 100, 2))
    model = fit_kriging(space, points, points @ [1, 2] + rng.normal(0, 0.2, len(points)))
    assert model.decompose().shares.first == pytest.approx([0.2, 0.8], abs=0.02)
    assert model.noise_variance == pytest.approx(0.04, rel=0.25)


def test_a_fit_starts_from_memory_and_ignores_memory_of_another_shape():
    model = wavy_model(MIXED)
    for memory in (model.memory, {name: [0.0] for name in model.memory}):
        again = fit_kriging(MIXED, model.points, model.values, memory=memory)
        assert again.decompose().shares.total == pytest.approx(model.decompose().shares.total, abs=0.02)
