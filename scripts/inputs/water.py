"""Liquid TIP3P water, made by Monte Carlo so that dynamics can start from it at once."""

import itertools
import math
import random

from geometry import Vector, add, rotated, scaled, unit

Water = list[Vector]  # the oxygen, then the hydrogens

OH_LENGTH = 0.09572
HOH_ANGLE = 104.52
CHARGES = (-0.834, 0.417, 0.417)
SIGMA = 0.315061
EPSILON = 0.636386

COULOMB = 138.935458  # kJ/mol nm
THERMAL_ENERGY = 2.494  # kJ/mol, at 300 K
CUTOFF = 0.7
TILE_EDGE = 1.5
TILE_WATERS = 111  # 0.984 g/mL, the model's density
BOX_EDGE = 2 * TILE_EDGE


def random_direction(rng: random.Random) -> Vector:
    return unit((rng.gauss(0, 1), rng.gauss(0, 1), rng.gauss(0, 1)))


def moved(water: Water, shift: Vector, axis: Vector = (1, 0, 0), degrees: float = 0) -> Water:
    oxygen = add(water[0], shift)
    return [add(oxygen, rotated(add(atom, water[0], -1), axis, degrees)) for atom in water]


def pair_energy(first: Water, second: Water) -> float:
    """Lennard-Jones and a reaction field."""
    attraction = (SIGMA / math.dist(first[0], second[0])) ** 6
    energy = 4 * EPSILON * attraction * (attraction - 1)
    for a, charge_a in zip(first, CHARGES, strict=True):
        for b, charge_b in zip(second, CHARGES, strict=True):
            r = math.dist(a, b)
            energy += COULOMB * charge_a * charge_b * (1 / r + r * r / (2 * CUTOFF**3))
    return energy


def neighbours(waters: list[Water], centre: Water, edge: float) -> list[Water]:
    """The nearest images of the other waters within the cut-off."""
    x, y, z = centre[0]
    found = []
    for other in waters:
        a, b, c = other[0]
        shift = (
            edge * round((x - a) / edge),
            edge * round((y - b) / edge),
            edge * round((z - c) / edge),
        )
        if other is not centre and math.dist(centre[0], add(other[0], shift)) < CUTOFF:
            found.append([add(atom, shift) for atom in other])
    return found


def relax(waters: list[Water], edge: float, sweeps: int, rng: random.Random) -> None:
    tries = 4  # for each list of neighbours
    for _, index in itertools.product(range(sweeps), range(len(waters))):
        near = neighbours(waters, waters[index], edge)
        energy = sum(pair_energy(waters[index], other) for other in near)
        for _ in range(tries):
            shift = scaled(random_direction(rng), rng.uniform(0, 0.03))
            trial = moved(waters[index], shift, random_direction(rng), rng.uniform(0, 40))
            trial_energy = sum(pair_energy(trial, other) for other in near)
            if trial_energy - energy < THERMAL_ENERGY * rng.expovariate(1):
                waters[index], energy = trial, trial_energy


def water_box(rng: random.Random) -> list[Water]:
    """Melt a small tile, repeat it eight times, and let the copies part ways."""
    arm: Vector = (OH_LENGTH, 0, 0)
    model: Water = [(0, 0, 0), arm, rotated(arm, (0, 0, 1), HOH_ANGLE)]
    rows = 5
    points = [
        scaled((x, y, z), TILE_EDGE / rows)
        for x in range(rows)
        for y in range(rows)
        for z in range(rows)
    ]
    tile = [
        moved(model, at, random_direction(rng), rng.uniform(0, 360))
        for at in rng.sample(points, TILE_WATERS)
    ]
    relax(tile, TILE_EDGE, 120, rng)
    corners = [(x, y, z) for x in (0, TILE_EDGE) for y in (0, TILE_EDGE) for z in (0, TILE_EDGE)]
    waters = [moved(water, corner) for corner in corners for water in tile]
    relax(waters, BOX_EDGE, 3, rng)
    return [
        moved(water, (wrap(water[0][0]), wrap(water[0][1]), wrap(water[0][2]))) for water in waters
    ]


def wrap(coordinate: float) -> float:
    """The shift that brings a coordinate into the box."""
    return coordinate % BOX_EDGE - coordinate
