"""Reading a deck's size, and making larger decks from copies of it."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

from validation.programs import copy_deck, read_mdp


def count_atoms(deck: Path) -> int:
    with (deck / "conf.gro").open(encoding="latin-1") as lines:
        next(lines)
        return int(next(lines))


def count_steps(deck: Path, length: float) -> int:
    steps = int(read_mdp(deck).get("nsteps", 0))
    if steps <= 0:
        raise RuntimeError(f"{deck} needs a positive nsteps")
    return max(2, round(length * steps))


def tiling_of(copies: int) -> tuple[int, int, int]:
    """The counts along the three box vectors that are nearest a cube."""
    divisors = [n for n in range(1, copies + 1) if copies % n == 0]
    shapes = [
        (x, y, copies // (x * y)) for x in divisors for y in divisors if copies % (x * y) == 0
    ]
    return min(reversed(shapes), key=sum)


def tile(deck: Path, copies: int, folder: Path) -> Path:
    """Molecules must be whole in conf.gro, or their parts land in different copies."""
    if (deck / "index.ndx").exists() or (deck / "restraint.gro").exists():
        raise RuntimeError(f"{deck} cannot be tiled: it has an index or a restraint file")
    counts = tiling_of(copies)
    options = read_mdp(deck)
    grid = {f"fouriern{axis}": n for axis, n in zip("xyz", counts, strict=True)}
    copy_deck(
        deck, folder, {key: n * int(options[key]) for key, n in grid.items() if key in options}
    )
    (folder / "restraint.gro").unlink()
    for name, tiled in (("conf.gro", _tiled_coordinates), ("topol.top", _tiled_topology)):
        text = (deck / name).read_text(encoding="latin-1")
        (folder / name).write_text(tiled(text, counts), encoding="latin-1")
    return folder


def _tiled_topology(text: str, counts: tuple[int, int, int]) -> str:
    found = re.search(r"^\s*\[\s*molecules\s*\].*\n", text, re.MULTILINE)
    if not found or "[" in re.sub(r";.*", "", text[found.end() :]):
        raise RuntimeError("only a topol.top that ends with [ molecules ] can be tiled")
    return text[: found.end()] + (text[found.end() :] + "\n") * (counts[0] * counts[1] * counts[2])


def _tiled_coordinates(text: str, counts: tuple[int, int, int]) -> str:
    title, count, *lines = text.splitlines()
    atoms = lines[: int(count)]
    box = [*map(float, lines[int(count)].split()), *[0.0] * 6]
    vectors = [[box[k] for k in places] for places in ((0, 3, 4), (5, 1, 6), (7, 8, 2))]

    first_point = atoms[0].index(".", 20)
    width = atoms[0].index(".", first_point + 1) - first_point
    starts = [20 + axis * width for axis in range(3)]
    cell = [(a[:20], [float(a[s : s + width]) for s in starts], a[20 + 3 * width :]) for a in atoms]
    style = f"%{width}.{width - 5}f" * 3
    tiled = []
    for place in itertools.product(*map(range, counts)):
        dx, dy, dz = (sum(place[k] * vectors[k][axis] for k in range(3)) for axis in range(3))
        tiled += [name + style % (x + dx, y + dy, z + dz) + rest for name, (x, y, z), rest in cell]

    vector_of_number = (0, 1, 2, 0, 0, 1, 1, 2, 2)
    edges = " ".join(f"{box[k] * counts[vector]:.5f}" for k, vector in enumerate(vector_of_number))
    return "\n".join([title, str(len(tiled)), *tiled, edges, ""])
