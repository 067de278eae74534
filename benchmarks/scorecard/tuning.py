"""Models of the kinds that engineers bring. The defaults were tuned on these."""

import numpy as np

from benchmarks.scorecard.published import bounded, cube, lognormal_from_moments, lognormals, normal, uniform


def heat_exchanger(x):
    """Duty of a counterflow exchanger: a kink where the two capacity rates cross."""
    hot_flow, cold_flow, h_hot, h_cold, fouling, area, t_hot, t_cold = x
    hot, cold = 2100 * hot_flow, 4180 * cold_flow
    least, ratio = np.minimum(hot, cold), np.minimum(hot, cold) / np.maximum(hot, cold) * (1 - 1e-9)
    decay = np.exp(-area / (1 / h_hot + 1 / h_cold + fouling) / least * (1 - ratio))
    return (1 - decay) / (1 - ratio * decay) * least * (t_hot - t_cold)


def series_rlc(x):
    """Current in a series circuit that is driven near its resonance."""
    volts, resistance, inductance, capacitance, frequency = x
    omega = 2 * np.pi * frequency
    return volts / np.hypot(resistance, omega * inductance - 1 / (omega * capacitance))


def stack_plume(x):
    """Ground concentration downwind of a stack: skewed, with a peak across the wind."""
    rate, wind, height, buoyancy, offset, distance, spread = x
    wide, tall = spread * distance**0.9, 0.6 * spread * distance**0.85
    lift = height + 21 * buoyancy**0.75 / wind
    return rate / (np.pi * wind * wide * tall) * np.exp(-((offset / wide) ** 2 + (lift / tall) ** 2) / 2)


def stirred_reactor(x):
    """Yield of the middle product of two Arrhenius steps: an oblique ridge."""
    temperature, residence, factor1, factor2, energy1, energy2, feed = x
    k1 = factor1 * np.exp(-energy1 / 8.314 * (1 / temperature - 1 / 350))
    k2 = factor2 * np.exp(-energy2 / 8.314 * (1 / temperature - 1 / 350))
    return feed * k1 * residence / ((1 + k1 * residence) * (1 + k2 * residence))


def column_margin(x):
    """The lesser of a tube's safety factors against buckling and against yield."""
    modulus, strength, diameter, wall, length, fixity, dead, live, eccentricity = x
    area, inertia = np.pi * diameter * wall, np.pi * diameter**3 * wall / 8
    buckling = np.pi**2 * modulus * inertia / (fixity * length) ** 2
    yielding = strength / (1 / area + eccentricity * diameter / (2 * inertia))
    return np.minimum(buckling, yielding) / (dead + live)


def river_level(x):
    """Height of a flood above its dyke, by Manning and Strickler's formula."""
    flow, friction, bed_down, bed_up, dyke, bank, length, width = x
    return bed_down + (flow / (width * friction * np.sqrt((bed_up - bed_down) / length))) ** 0.6 - dyke - bank


def factory_profit(x):
    """Profit after tax, with fourteen inputs and a floor at zero."""
    price, market, share, material, use, wage, hours, tariff, energy, rent, scrap, tax, exchange, freight = x
    cost = (material * use + wage * hours + tariff * energy) / (1 - scrap) + freight
    return np.maximum(market * share * (price * exchange - cost) - rent, 0) * (1 - tax)


def storm_overflow(x):
    """Water that three catchments send past a tank and its pipe."""
    rain, hours, soak, roofs, roads, lawns, off_roofs, off_roads, off_lawns, tank, drying, pipe = x
    runoff = (rain - soak - drying) * hours * (roofs * off_roofs + roads * off_roads + lawns * off_lawns)
    return np.maximum(runoff - tank - pipe * hours, 0)


def car_range(x):
    """Range of an electric car: smooth, with thirteen inputs that all matter a little."""
    battery, charge, mass, rolling, drag, area, density, speed, wind, efficiency, cabin, grade, regained = x
    force = mass * 9.81 * (rolling + grade * (1 - regained)) + 0.5 * density * drag * area * (speed + wind) ** 2
    return battery * charge / (force / efficiency + cabin / speed)


def portal_frame(x):
    """The least margin among a frame's three modes of plastic collapse."""
    m1, m2, m3, m4, m5, sideways, downward, bias = x
    sway, beam = m1 + m2 + m4 + m5 - 5 * sideways, m2 + 2 * m3 + m4 - 5 * downward
    return np.minimum.reduce([sway, beam, m1 + 2 * m3 + 2 * m4 + m5 - 5 * sideways - 5 * downward]) * bias


def saturating_sum(x):
    """A sensor that saturates along one oblique direction of twelve."""
    weights = np.array([1, -0.8, 0.7, 0.5, -0.45, 0.3, 0.25, -0.2, 0.1, 0.1, 0.05, 0])
    return np.tanh(2.5 * weights @ (x - 0.5)) + 0.3 * x[3] * x[7]


def epidemic(x):
    """Severe cases by the end of an outbreak, which has a threshold."""
    transmission, contacts, recovery, susceptible, vaccinated, efficacy, severity = x
    reproduction, size = transmission * contacts / recovery * susceptible * (1 - vaccinated * efficacy), 0.9
    for _ in range(60):
        size = 1 - 0.999 * np.exp(-reproduction * size)
    return size * severity


def slope_safety(x):
    """Safety factor of a long, wet slope in an earthquake."""
    cohesion, friction, weight, depth, angle, wetness, load, shaking, roots = x
    holding = cohesion + roots + ((weight - 9.81 * wetness) * depth + load) * np.cos(angle) ** 2 * np.tan(friction)
    return holding / ((weight * depth + load) * np.cos(angle) * (np.sin(angle) + shaking * np.cos(angle)))


def process_window(x):
    """A peak in four inputs of ten."""
    squares = (x[:4].T - [0.6, 0.35, 0.55, 0.4]) ** 2 @ [14, 9, 5, 3]
    return (1 + 0.5 * x[4]) * np.exp(-squares) + 0.2 * x[5] + 0.1 * x[6] * x[7] + 0.02 * x[8]


def tolerance_stack(x):
    """The mismatch between two stacks of parts: an oblique kink."""
    other = np.array([1, 0.8, 0.6, 0.5, 0.3]) @ x[5:10]
    return np.abs(x[:5].sum(axis=0) - 2.2 - 0.6 * (other - 1.6)) * (1 + 0.3 * x[10])


PROBLEMS = {
    "heat_exchanger": (
        bounded("hot_flow cold_flow h_hot h_cold", (0.5, 3), (0.3, 1.5), (300, 1200), (1000, 4000))
        + bounded("fouling area t_hot t_cold", (0, 8e-4), (8, 14), (110, 150), (10, 30)),
        heat_exchanger,
    ),
    "series_rlc": (
        bounded("volts resistance inductance", (9, 11), (15, 30), (9e-3, 11e-3))
        + bounded("capacitance frequency", (0.8e-6, 1.2e-6), (1400, 1750)),
        series_rlc,
    ),
    "stack_plume": (
        lognormals(("rate", 100, 0.25), ("wind", 5, 0.3))
        + bounded("height buoyancy offset distance spread", (30, 60), (5, 20), (-150, 150), (800, 2000), (0.14, 0.26)),
        stack_plume,
    ),
    "stirred_reactor": (
        bounded("temperature residence", (320, 380), (20, 200))
        + lognormals(("factor1", 0.05, 0.4), ("factor2", 0.01, 0.4))
        + [normal("energy1", 6e4, 4e3), normal("energy2", 8e4, 5e3), uniform("feed", 0.85, 1.15)],
        stirred_reactor,
    ),
    "column_margin": (
        [normal("modulus", 2.1e11, 1e10), lognormal_from_moments("strength", 3e8, 0.1)]
        + bounded("diameter wall length fixity", (0.08, 0.12), (0.004, 0.006), (2.5, 5), (0.7, 1.1))
        + [normal("dead", 6e4, 6e3), lognormal_from_moments("live", 4e4, 0.35), uniform("eccentricity", 0, 0.02)],
        column_margin,
    ),
    "river_level": (
        [lognormal_from_moments("flow", 1300, 0.5)]
        + bounded("friction bed_down bed_up dyke", (15, 45), (49, 51), (54, 56), (7, 9))
        + bounded("bank length width", (55, 56), (4990, 5010), (295, 305)),
        river_level,
    ),
    "factory_profit": (
        [normal("price", 20, 1.5), lognormal_from_moments("market", 1e5, 0.2)]
        + bounded("share material use wage hours", (0.1, 0.2), (2, 4), (1.5, 2.2), (20, 30), (0.1, 0.2))
        + bounded("tariff energy rent scrap tax", (0.1, 0.3), (4, 8), (3e4, 6e4), (0.01, 0.1), (0.15, 0.3))
        + bounded("exchange freight", (0.9, 1.1), (0.5, 1.5)),
        factory_profit,
    ),
    "storm_overflow": (
        lognormals(("rain", 30, 0.3))
        + bounded("hours soak roofs roads lawns off_roofs", (1, 3), (2, 10), (1, 3), (2, 4), (3, 8), (0.7, 0.95))
        + bounded("off_roads off_lawns tank drying pipe", (0.3, 0.6), (0.05, 0.3), (10, 50), (0, 1), (10, 30)),
        storm_overflow,
    ),
    "car_range": (
        bounded("battery charge mass rolling drag", (55, 65), (0.75, 0.95), (1600, 2100), (0.007, 0.013), (0.23, 0.31))
        + bounded("area density speed", (2.2, 2.6), (1.1, 1.3), (18, 33))
        + [normal("wind", 0, 2.5)]
        + bounded("efficiency cabin grade regained", (0.8, 0.92), (300, 4000), (0, 0.02), (0.4, 0.8)),
        car_range,
    ),
    "portal_frame": (
        lognormals(*((f"m{i}", 135, 0.1) for i in range(1, 6)), ("sideways", 50, 0.3), ("downward", 45, 0.3))
        + [uniform("bias", 0.9, 1.1)],
        portal_frame,
    ),
    "saturating_sum": (cube(12), saturating_sum),
    "epidemic": (
        bounded("transmission contacts recovery susceptible", (0.03, 0.07), (6, 14), (0.14, 0.3), (0.8, 1))
        + bounded("vaccinated efficacy severity", (0, 0.7), (0.6, 0.95), (0.01, 0.02)),
        epidemic,
    ),
    "slope_safety": (
        [lognormal_from_moments("cohesion", 8, 0.4), normal("friction", 0.55, 0.05), normal("weight", 19, 1)]
        + bounded("depth angle wetness load shaking roots", (1, 4), (0.35, 0.7), (0, 1), (0, 10), (0, 0.15), (0, 4)),
        slope_safety,
    ),
    "process_window": (cube(10), process_window),
    "tolerance_stack": (cube(11), tolerance_stack),
}
