"""Vectors, and atoms placed by internal coordinates. Lengths are in nm and angles in degrees."""

import math

Vector = tuple[float, float, float]


def add(a: Vector, b: Vector, times: float = 1) -> Vector:
    return (a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2])


def scaled(a: Vector, factor: float) -> Vector:
    return add((0, 0, 0), a, factor)


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    return scaled(a, 1 / math.hypot(*a))


def rotated(a: Vector, axis: Vector, degrees: float) -> Vector:
    """Turn a vector about an axis of unit length."""
    across = cross(axis, a)
    angle = math.radians(degrees)
    return add(add(a, across, math.sin(angle)), cross(axis, across), 1 - math.cos(angle))


def place(chain: list[Vector], length: float, angle: float, dihedral: float) -> Vector:
    """Place a fourth atom, bound to the first of a chain of three."""
    bound, middle, far = chain
    axis = unit(add(bound, middle, -1))
    normal = unit(cross(add(middle, far, -1), axis))
    direction = rotated(rotated(axis, normal, 180 - angle), axis, dihedral)
    return add(bound, direction, length)
