"""Does the pollution at a house depend on the wind's speed, or on its direction?

Start `fewruns serve`, then run `python docs/examples/plume.py`.
"""

import numpy as np

from fewruns import Client

SPEC = {
    "name": "plume",
    "inputs": [
        {"name": "wind", "distribution": "disk", "radius": 12, "axes": ["speed", "direction"], "convention": "compass"}
    ],
    "outputs": ["concentration"],
    "surrogate": {"method": "kriging"},
    "strategy": {"method": "gp_variance"},
    "budget": 100,
    "seed": 1,
}


def concentration(speed, direction):
    """A Gaussian plume's µg/m³ at ground level, from a stack 400 m away on a bearing of 20° that emits 1 g/s.

    The wind's speed is in m/s, and its direction is the bearing that it blows from.
    """
    speed, off_course = np.maximum(speed, 0.01), np.radians(direction - 20)
    downwind, sideways = np.maximum(400 * np.cos(off_course), 1), 400 * np.sin(off_course)
    width, depth = 0.22 * downwind, 0.12 * downwind
    height = 20 + 120 / speed  # Hot gas rises higher in a light wind.
    return 1e6 / (np.pi * speed * width * depth) * np.exp(-((sideways / width) ** 2 + (height / depth) ** 2) / 2)


def main():
    campaign = Client().create(SPEC)
    for run in campaign:
        run.tell({"concentration": float(concentration(**run.inputs))})
    print(campaign.indices())

    view = campaign.disk("wind")
    output = view.outputs["concentration"]
    for name, maps in (("polar", output.polar), ("cartesian", output.cartesian)):
        print(f"{name}: Q² {maps.q2:.2f},", ", ".join(f"{term} {share:.2f}" for term, share in maps.shares.items()))
    print("Shapley:", ", ".join(f"{axis} {value:.2f}" for axis, value in output.shapley.items()))
    ring, spoke = divmod(np.argmax(output.polar.prediction), len(view.angles))
    print(f"Worst wind: {view.radii[ring]:.1f} m/s from {view.angles[spoke]:.0f}°")


if __name__ == "__main__":
    main()
