"""Small campaigns for tests."""

import secrets

# Quick to serve: proposals need no fit.
FILLING = {"strategy": {"method": "space_filling"}, "budget": 1000}


def uniform(name, lower=0, upper=1):
    return {"name": name, "distribution": "uniform", "lower": lower, "upper": upper}


def make_spec(**fields):
    """x1 and x2, uniform on [0, 1], and the output y, under a name that no other test has."""
    return {"name": f"c-{secrets.token_hex(5)}", "inputs": [uniform("x1"), uniform("x2")], "outputs": ["y"], **fields}


def linear(inputs):
    """Its indices are 0.2 and 0.8."""
    return {"y": inputs["x1"] + 2 * inputs["x2"]}
