"""The ngspice example's indices, beside a brute-force estimate from ngspice itself.

    python -m benchmarks.circuit [--base 1024]

The brute force is SciPy's Saltelli estimator, on 8 × base simulations of the same netlist.
"""

import argparse
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

import numpy as np
from scipy import stats

from fewruns.client.launching import temporary_server
from fewruns.workers import Command, Directories

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
SPEC = tomllib.loads((EXAMPLES / "filter.toml").read_text())


def brute_force(model, base):
    """`model` maps (inputs, runs) to (outputs, runs)."""
    laws = [
        stats.norm(it["mean"], it["std"]) if "std" in it else stats.uniform(it["lower"], it["upper"] - it["lower"])
        for it in SPEC["inputs"]
    ]
    return stats.sobol_indices(func=model, n=base, dists=laws, rng=0)


def ngspice(points):
    """One process does them all: it alters the parts, and repeats the netlist's own analysis."""
    names = [it["name"] for it in SPEC["inputs"]]
    circuit, analysis = re.split(r"\.control|quit", (EXAMPLES / "filter.cir").read_text())[:2]
    steps = ["".join(f"alter {name} = {x}\n" for name, x in zip(names, point, strict=True)) for point in points.T]
    deck = f"{circuit.format_map(dict.fromkeys(names, 1))}.control\n"
    deck += "".join(f"{step}{analysis}destroy all\n" for step in steps) + "quit\n.endc\n.end\n"
    printed = subprocess.run(["ngspice", "-b"], input=deck, capture_output=True, text=True, check=True).stdout
    return np.array([re.findall(rf"^{name} += +(\S+)", printed, re.M) for name in SPEC["outputs"]], dtype=float)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--base", type=int, default=1024)
    base = parser.parse_args().base
    with temporary_server() as server, tempfile.TemporaryDirectory() as scratch:
        campaign = server.client().create(SPEC)
        directories = Directories(scratch, templates=[EXAMPLES / "filter.cir"])
        status = campaign.run(Command(["ngspice", "-b", "filter.cir"], directories=directories))
        found = campaign.indices()
    exact = brute_force(ngspice, base)
    print(f"{status.reason} after {found.runs} runs; the brute force took {base * (len(SPEC['inputs']) + 2):,}")
    for row, (name, output) in enumerate(found.outputs.items()):
        ours = [it.estimate for it in (*output.first.values(), *output.total.values())]
        gap = np.abs(ours - np.concatenate([exact.first_order[row], exact.total_order[row]])).max()
        print(f"{name}: the largest difference in a first-order or total index is {gap:.4f}")


if __name__ == "__main__":
    main()
