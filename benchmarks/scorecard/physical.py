"""Physical models of the kinds that engineers bring. Defaults were tuned on TUNING, and never on CHECKING."""

import numpy as np

from benchmarks.scorecard.published import bounded, lognormal_from_moments, normal, uniform


def lognormals(*rows):
    return [lognormal_from_moments(*row) for row in rows]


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


def drug_level(x):
    """Plasma concentration some hours after an oral dose."""
    dose, available, absorption, clearance, volume, hours = x
    elimination = clearance / volume
    gap = absorption - elimination
    return dose * available * absorption / volume * np.exp(-elimination * hours) * -np.expm1(-gap * hours) / gap


def wind_power(x):
    """A turbine's output, with a cut-in speed and a cap at its rating."""
    speed, shear, hub, density, radius, efficiency, yaw, rating = x
    wind = speed * (hub / 10) ** shear * np.cos(yaw)
    return np.clip(0.5 * density * np.pi * radius**2 * efficiency * (wind**3 - 27), 0, rating)


def crack_life(x):
    """Cycles to failure under Paris' law: heavily skewed."""
    coefficient, exponent, stress, crack, toughness, shape = x
    critical, power = (toughness / (shape * stress)) ** 2 / np.pi, 1 - exponent / 2
    return (critical**power - crack**power) / (power * coefficient * (shape * stress * np.sqrt(np.pi)) ** exponent)


def machine_mount(x):
    """Force that an unbalanced rotor passes to the floor, on the flank of a resonance."""
    mass, stiffness, damping, speed, unbalance, ageing = x
    ratio = speed / np.sqrt(stiffness * ageing / mass)
    loss = (2 * damping * ratio) ** 2
    return unbalance * speed**2 * np.sqrt((1 + loss) / ((1 - ratio**2) ** 2 + loss))


def weld_spot(x):
    """Temperature at a probe near a laser spot: a local peak."""
    power, absorbed, spot_x, spot_y, width, conductivity, ambient = x
    return ambient + power * absorbed / (conductivity * width) / np.sqrt(1 + (spot_x**2 + spot_y**2) / width**2) / 5


def house_heating(x):
    """Fuel that a house burns, with fifteen inputs and a floor at zero demand."""
    wall, u_wall, glass, u_glass, roof, u_roof, volume, changes, recovery, inside, outside, sun, g, gains, boiler = x
    loss = wall * u_wall + glass * u_glass + roof * u_roof + 0.33 * volume * changes * (1 - recovery)
    return np.maximum(loss * (inside - outside) - glass * sun * g - gains, 0) / boiler


TUNING = {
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
}

CHECKING = {
    "drug_level": (
        bounded("dose available", (90, 110), (0.5, 0.95))
        + lognormals(("absorption", 1, 0.6), ("clearance", 6, 0.45), ("volume", 35, 0.3))
        + [uniform("hours", 1, 10)],
        drug_level,
    ),
    "wind_power": (
        bounded("speed shear hub density", (3, 10), (0.08, 0.3), (70, 110), (1.1, 1.3))
        + [uniform("radius", 38, 52), uniform("efficiency", 0.35, 0.48), normal("yaw", 0, 0.2)]
        + [uniform("rating", 1.6e6, 2.4e6)],
        wind_power,
    ),
    "crack_life": (
        [lognormal_from_moments("coefficient", 1e-11, 0.3), normal("exponent", 3, 0.1), uniform("stress", 80, 130)]
        + [lognormal_from_moments("crack", 1e-3, 0.5), normal("toughness", 60, 6), uniform("shape", 1, 1.25)],
        crack_life,
    ),
    "machine_mount": (
        [normal("mass", 100, 8), lognormal_from_moments("stiffness", 4e5, 0.15)]
        + bounded("damping speed unbalance ageing", (0.08, 0.2), (55, 110), (0.02, 0.04), (0.9, 1.2)),
        machine_mount,
    ),
    "weld_spot": (
        bounded("power absorbed spot_x spot_y", (180, 220), (0.3, 0.45), (-2e-3, 3e-3), (-2e-3, 2e-3))
        + bounded("width conductivity ambient", (6e-4, 1.2e-3), (25, 35), (280, 320)),
        weld_spot,
    ),
    "house_heating": (
        bounded("wall u_wall glass u_glass roof", (120, 180), (0.2, 0.9), (15, 40), (1, 3), (60, 100))
        + bounded("u_roof volume changes recovery", (0.12, 0.5), (300, 450), (0.3, 1.2), (0, 0.8))
        + [normal("inside", 20, 1.2), normal("outside", 6, 2.5)]
        + bounded("sun g gains boiler", (20, 70), (0.4, 0.7), (200, 700), (0.75, 0.95)),
        house_heating,
    ),
}
