"""Sparse chaos: least-angle regression orders the terms, and least squares fits the best leading few."""

import math

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos.solvers import Solution

MOST_STEPS = 400
EXACT = 1e-22


def lars(design: Array, values: Array, priors: Array | float = 1.0) -> Solution:
    """A term with a small prior must correlate that much better with the residual to enter.

    The entered terms are kept orthonormal, Q = Z·R⁻¹. So each step gives, by one update each, the equiangular
    direction, the least-squares residual, the leverages, and the trace in Chapelle's corrected leave-one-out error.
    """
    runs, means = len(values), design.mean(axis=1)
    design = design - means[:, None]
    norms = np.sqrt(np.einsum("tr,tr->t", design, design))
    is_open = norms > 1e-9
    scales = priors * is_open / np.maximum(norms, 1e-9)
    steps = min(int(is_open.sum()), runs - 2, MOST_STEPS)
    basis, inverse = np.empty((steps, runs)), np.zeros((steps, steps))
    scores, tilts = np.empty(steps), np.empty(steps)
    residual, room, trace = values - values.mean(), np.full(runs, 1 - 1 / runs), 1 / runs
    best_residuals, best_size = residual / room, 0
    least = float(np.mean(best_residuals**2)) * (runs + 1) / (runs - 1)
    correlations, slopes = scales * (design @ residual), np.zeros(len(design))
    entered: list[int] = []
    term = int(np.abs(correlations).argmax()) if steps else 0
    while (size := len(entered)) < steps and is_open[term] and least > EXACT and size < 1.3 * best_size + 10:
        is_open[term] = False
        overlap = basis[:size] @ design[term]
        vector = design[term] - overlap @ basis[:size]
        length = math.sqrt(vector @ vector)
        if length > 1e-5 * norms[term]:
            basis[size] = vector = vector / length
            inverse[:size, size], inverse[size, size] = inverse[:size, :size] @ overlap / -length, 1 / length
            entered.append(term)
            scores[size] = vector @ residual
            residual, room = residual - scores[size] * vector, room - vector**2
            trace += float(inverse[: size + 1, size] @ inverse[: size + 1, size])
            held_out = residual / np.maximum(room, 1e-9)
            if (error := float(held_out @ held_out) * (1 + trace) / (runs - size - 2 + 1e-9)) < least:
                least, best_residuals, best_size = error, held_out, size + 1
            tilts[size] = (math.copysign(1 / scales[term], correlations[term]) - overlap @ tilts[:size]) / length
            slopes += tilts[size] * scales * (design @ vector)
        # Along the direction, every entered term's correlation falls at rate 1. The next term is the first to tie.
        top = abs(correlations[term])
        with np.errstate(all="ignore"):
            rates = np.fmax((1 - slopes) / np.abs(top - correlations), (1 + slopes) / np.abs(top + correlations))
        term = int(np.where(is_open, rates, -1).argmax())
        correlations -= slopes / max(rates[term], 1e-300)
    coefficients = np.zeros(len(design))
    coefficients[entered[:best_size]] = inverse[:best_size, :best_size] @ scores[:best_size]
    return Solution(np.r_[values.mean() - means @ coefficients, coefficients], best_residuals, least)
