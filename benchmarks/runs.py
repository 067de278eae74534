"""The scorecard: how many runs the indices cost, and whether their intervals are honest.

python -m benchmarks.runs [--sets published tuning checking] [--seeds 4] [--batch 8] [--noise] [--plot FILE]
python -m benchmarks.runs --surrogate chaos --strategy space_filling
"""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.scorecard.campaigns import indices_at, table_of
from benchmarks.scorecard.problems import SETS, load
from benchmarks.scorecard.score import ERROR_FLOOR, OUR_RUNS, PEER_RUNS, log_curves, run_ratios

NOTABLE = 0.02


def campaign(job, **options):
    """Estimates and bounds, as (run counts, 3, indices)."""
    name, seed = job
    with threadpool_limits(1):
        return np.array([table_of(output) for output in indices_at(load(name), seed, OUR_RUNS, **options)])


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def thousandths(log_errors):
    return " / ".join(f"{1000 * error:.3g}" for error in np.exp(log_errors))


def report_errors(errors, rivals):
    ours, theirs = log_curves(errors), {peer: log_curves(table) for peer, table in rivals.items()}
    row("Problem", "fewruns at 20 / 40 / 80 runs, × 1,000", "Least of any peer at each")
    for name, curve in ours.items():
        row(name, thousandths(curve), thousandths(np.min([peer[name][:3] for peer in theirs.values()], axis=0)))
    row("geometric mean", thousandths(np.mean(list(ours.values()), axis=0)), "")
    print("Run ratios:", ", ".join(f"{peer} {ratio:.2f}" for peer, ratio in run_ratios(errors, rivals).items()))


def report_intervals(tables):
    """Among indices above 0.02, allowing the error floor for the reference."""
    notable = {name: load(name).truth > NOTABLE for name in tables}
    truth = np.concatenate([load(name).truth[kept] for name, kept in notable.items()])
    estimate, lower, upper = np.moveaxis(
        np.concatenate([tables[name][..., kept] for name, kept in notable.items()], -1), 2, 0
    )
    covered = (lower - ERROR_FLOOR <= truth) & (truth <= upper + ERROR_FLOOR)
    slack = np.log(((upper - lower) / 2 + ERROR_FLOOR) / (np.abs(estimate - truth) + ERROR_FLOOR))
    print("Coverage:", " / ".join(f"{share:.1%}" for share in covered.mean(axis=(0, 2))))
    print("Half-width over error:", " / ".join(f"{it:.2f}" for it in np.exp(slack.mean(axis=(0, 2)))), end=", ")
    print(f"{np.exp(slack.mean()):.2f} in all")


def plot(errors_by_set, rivals, path):
    figure = Figure(figsize=(4 * len(errors_by_set), 3.6), layout="constrained")
    panels = figure.subplots(1, len(errors_by_set), sharey=True, squeeze=False)[0]
    for axes, (title, errors) in zip(panels, errors_by_set.items(), strict=True):
        axes.loglog(OUR_RUNS, np.exp(np.mean(list(log_curves(errors).values()), axis=0)), "ko-", label="fewruns")
        for (peer, table), colour, marker in zip(
            rivals.items(), ("#0072B2", "#E69F00", "#009E73", "#CC79A7"), "s^vD", strict=False
        ):
            curves = log_curves(table)
            axes.loglog(
                PEER_RUNS,
                np.exp(np.mean([curves[name] for name in errors], axis=0)),
                c=colour,
                marker=marker,
                lw=1,
                ms=4,
                label=peer,
            )
        axes.set(title=f"{title} problems", xlabel="runs")
        axes.set_xticks(PEER_RUNS, PEER_RUNS)
        axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("largest error of an index")
    panels[0].legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--batch", type=int, help="points from each plan; by default, as many as a lone client gets")
    parser.add_argument("--noise", action="store_const", const=peers.NOISE, default=0, help="10%% of the output's std")
    parser.add_argument("--surrogate", default="spectral_gp")
    parser.add_argument("--strategy", default="targeted")
    parser.add_argument("--plot")
    options = vars(parser.parse_args())
    sets, seeds, path = options.pop("sets"), range(100, 100 + options.pop("seeds")), options.pop("plot")
    rivals, errors_by_set = peers.stored(noisy=bool(options["noise"])), {}
    with ProcessPoolExecutor() as pool:
        for title in ["published"] if options["noise"] else sets:
            found = pool.map(partial(campaign, **options), itertools.product(SETS[title], seeds))
            tables = {name: np.array([next(found) for _ in seeds]) for name in SETS[title]}
            errors = {name: np.abs(table[:, :, 0] - load(name).truth).max(axis=-1) for name, table in tables.items()}
            print(f"\n{title} problems")
            report_intervals(tables)
            report_errors(errors, rivals)
            errors_by_set[title] = errors
    if path:
        plot(errors_by_set, rivals, path)


if __name__ == "__main__":
    main()
