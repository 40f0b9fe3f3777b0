"""The work in each phase of a step, by the model that docs/testing.md states."""

from __future__ import annotations

import math
from dataclasses import dataclass

from benchmarks.tessera import Json, microseconds

CLUSTER = 8  # atoms that each entry of a pair list meets
VECTOR = 16  # bytes of a position, a velocity or a force

# Operations for one pair; a multiply-add is two.
DISTANCE = 9
ACCUMULATION = 14  # with the reciprocal root and the cut-off test
EWALD = 22
LENNARD_JONES = 7


@dataclass
class Point:
    """One phase, per step. Bytes are the fewest possible: each array is read or written once."""

    phase: str
    microseconds: float
    operations: float
    bytes: float

    def floors(self, limits: Json) -> dict[str, float]:
        """The microseconds that each ceiling allows."""
        return {
            "arithmetic": 1e-3 * self.operations / limits["gflop_per_second"],
            "memory": 1e-3 * self.bytes / limits["copy_gb_per_second"],
        }


def work_per_step(run: Json) -> dict[str, tuple[float, float]]:
    """Operations and bytes, by phase."""
    atoms, outer, inner = run["atoms"], run["outer_entries"], run["inner_entries"]
    points, order, terms = run["mesh_points"], run["mesh_order"], run["listed_terms"]
    searches, prunes = 1 / run["search_interval"], 1 / run["prune_interval"]

    of_every_pair = DISTANCE + ACCUMULATION + (EWALD if points else 0)
    pairs = CLUSTER * (inner * of_every_pair + (inner - run["charge_only_entries"]) * LENNARD_JONES)
    distances = CLUSTER * DISTANCE * outer
    splines = 30 + 9 * order**2
    along_one_axis = 2 * 2.5 * points * math.log2(max(points, 1)) / 3  # real data, there and back
    return {
        "sort": (searches * 30 * atoms, searches * 12 * VECTOR * atoms),
        "search": (searches * distances, searches * (4 * outer + VECTOR * atoms)),
        "prune": (prunes * distances, prunes * (4 * (outer + inner) + VECTOR * atoms)),
        "pairs": (pairs, 4 * inner + 3 * VECTOR * atoms),
        "spread": (atoms * (splines + 2 * order**3), VECTOR * atoms + 4 * points),
        "fft": (2 * along_one_axis, 16 * points),
        "solve": (along_one_axis + 10 * points, 8 * points),
        "gather": (atoms * (2 * splines + 4 * order**3), 3 * VECTOR * atoms + 4 * points),
        "bonded": (100 * terms, 2 * VECTOR * terms),
        "update": ((130 if points else 15) * atoms, 6 * VECTOR * atoms),
    }


def points_of(run: Json) -> list[Point]:
    points = [
        Point(name, microseconds(run, name), *work) for name, work in work_per_step(run).items()
    ]
    return [point for point in points if point.microseconds > 0 and point.operations > 0]
