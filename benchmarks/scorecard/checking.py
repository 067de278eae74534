"""More models of those kinds, kept for checking. Tune nothing on them."""

import numpy as np

from benchmarks.scorecard.published import bounded, lognormal_from_moments, lognormals, normal, uniform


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


PROBLEMS = {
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
