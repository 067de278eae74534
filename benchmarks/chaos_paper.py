"""Redo the chaos paper's comparisons, and write their tables and plots into docs/chaos.md."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from fewruns_designs.chaos import fit_chaos
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.smolyak import smolyak_grid
from fewruns_designs.plans.sobol import integration_points
from fewruns_designs.problems import PROBLEMS
from fewruns_designs.strategies.divergence import divergence_points
from fewruns_designs.strategies.history import History

PAGE = Path(__file__).parents[1] / "docs" / "chaos.md"
TITLES = {"ishigami": "Ishigami", "sobol_g": "g-function"}
PAPER_LEVELS = {"ishigami": (5, 6), "sobol_g": (7, 9)}
LEVELS = {"ishigami": (3, 4, 5, 6, 8, 10), "sobol_g": (3, 4, 5, 6, 7, 9)}
SOLVERS = ("projection", "pcr", "shrinkage", "monte_carlo", "lars")
SOLVER_SEEDS, PDR_SEEDS = 5, 12
PDR_RUNS = (20, 30, 40, 52, 65, 80)
RULES = {
    "Latin hypercube": None,
    "plain, leave-one-out": {"rule": "plain", "resampling": "leave_one_out"},
    "integrated, bootstrap": {},
}


class Case:
    def __init__(self, name):
        self.problem = PROBLEMS[name]
        self.space = space_of(self.problem.inputs)

    def model(self, points):
        return self.problem.model(self.space.to_values(points))

    def fit(self, points, **choices):
        return fit_chaos(self.space, points, self.model(points), rng=np.random.default_rng(0), **choices)

    def index_error(self, first, total):
        return np.abs(np.r_[first, total] - np.r_[self.problem.first, self.problem.total]).max()

    def errors(self, chaos):
        """The largest error of an index, and the mean squared error as a share of the variance."""
        points, shares = integration_points(self.space.dimension, 4096), chaos.decompose().shares
        truth = self.model(points)
        return self.index_error(shares.first, shares.total), np.mean((chaos.mean(points) - truth) ** 2) / truth.var()

    @cache  # noqa: B019
    def latin(self, runs, seed):
        return latin_points(self.space, runs, rng=np.random.default_rng([seed, runs]))

    def by_solver(self, level):
        """The grid's size, and each solver's errors with that many runs and the grid's degree."""
        grid = smolyak_grid(self.space, level).points
        errors = {"projection": self.errors(self.fit(grid, solver="projection", level=level))}
        for solver in SOLVERS[1:]:
            designs = [self.latin(len(grid), seed) for seed in range(SOLVER_SEEDS)]
            errors[solver] = gmean([self.errors(self.fit(points, solver=solver, degree=level)) for points in designs])
        return len(grid), errors

    def by_sampling(self, runs, seed):
        """The error of Saltelli's and Jansen's estimators, with no surrogate."""
        dimension = self.space.dimension
        a, b = np.random.default_rng(seed).random((2, runs // (dimension + 2), dimension))
        both = np.r_[self.model(a), self.model(b)]
        change = np.array([self.model(np.where(swap, b, a)) for swap in np.eye(dimension, dtype=bool)]) - self.model(a)
        first = np.mean(change * (self.model(b) - both.mean()), axis=1)
        return self.index_error(first / both.var(), np.mean(change**2, axis=1) / 2 / both.var())

    def by_rule(self, options, seed):
        """The errors at each of PDR_RUNS, under the default chaos."""
        rng, chaos = np.random.default_rng(seed), self.fit(self.latin(PDR_RUNS[0], seed))
        errors = [self.errors(chaos)]
        for runs in PDR_RUNS[1:]:
            if options is None:
                chaos = self.fit(self.latin(runs, seed))
            else:
                history, count = History(chaos.points, chaos.points[:0], chaos.points[:0]), runs - len(chaos.points)
                added = divergence_points(self.space, history, [chaos], count, rng=rng, **options)
                chaos = self.fit(np.vstack([chaos.points, added]))
            errors.append(self.errors(chaos))
        return errors


def plot(name, curves):
    """curves[problem][label] is the runs, and the two errors at each, (sizes, 2)."""
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    for column, (problem, lines) in zip(figure.subplots(2, 2, sharex="col").T, curves.items(), strict=True):
        for row, (axes, label) in enumerate(
            zip(column, ("largest index error", "squared error / variance"), strict=True)
        ):
            for legend, (runs, errors) in lines.items():
                axes.loglog(runs, np.array(errors)[:, row], marker=".", label=legend)
            axes.set(ylabel=label, xticks=runs, xticklabels=runs)
            axes.tick_params("x", which="minor", bottom=False, labelbottom=False)
            axes.grid(alpha=0.3)
        column[0].set_title(TITLES[problem])
        column[1].set_xlabel("runs")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, fontsize="small")
    figure.savefig(PAGE.parent / "figures" / f"chaos-{name}.png", dpi=90)


def publish(name, header, rows):
    """Replace the table between the page's two marks of this name."""
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
    mark = f"<!-- {name} -->"
    page = re.sub(f"{mark}.*{mark}", f"{mark}\n{table}\n{mark}", PAGE.read_text("utf-8"), flags=re.DOTALL)
    PAGE.write_text(page, "utf-8")
    print(table, end="\n\n")


def compare_solvers(cases):
    curves, rows = {}, []
    for name, case in cases.items():
        runs, errors = zip(*map(case.by_solver, LEVELS[name]), strict=True)
        sampled = [gmean([case.by_sampling(size, seed) for seed in range(50)]) for size in runs]
        curves[name] = {solver: (runs, [found[solver] for found in errors]) for solver in SOLVERS}
        curves[name]["no surrogate"] = runs, [(error, np.nan) for error in sampled]
        for at in map(LEVELS[name].index, PAPER_LEVELS[name]):
            cells = ["{:.4f} ({:.3f})".format(*errors[at][solver]) for solver in SOLVERS]
            rows.append([TITLES[name], str(LEVELS[name][at]), f"{runs[at]:,}", *cells, f"{sampled[at]:.4f}"])
    plot("solvers", curves)
    publish("solvers", ["Function", "Degree", "Runs", *(f"`{solver}`" for solver in SOLVERS), "No surrogate"], rows)


def compare_rules(cases):
    curves, rows = {name: {} for name in cases}, []
    for name, case in cases.items():
        for label, options in RULES.items():
            errors = gmean([case.by_rule(options, seed) for seed in range(PDR_SEEDS)])
            curves[name][label] = PDR_RUNS, errors
            rows.append([TITLES[name], label, *("{:.2g} ({:.2g})".format(*errors[at]) for at in (2, -1))])
    plot("pdr", curves)
    publish("pdr", ["Function", "Design", f"{PDR_RUNS[2]} runs", f"{PDR_RUNS[-1]} runs"], rows)


def main():
    cases = {name: Case(name) for name in TITLES}
    with threadpool_limits(1):
        compare_solvers(cases)
        compare_rules(cases)


if __name__ == "__main__":
    main()
