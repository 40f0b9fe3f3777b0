"""Tests the scripts that measure speed. The argument is the tessera program."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WATER = ROOT / "inputs/water"
TESSERA = sys.argv.pop(1)
sys.path.insert(0, str(ROOT / "scripts"))
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")

from benchmarks import decks, projection, replay_report  # noqa: E402
from benchmarks.tessera import PHASES  # noqa: E402


def script(name: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, ROOT / "scripts" / name, "--tessera", TESSERA, *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


def made_up_run(atoms: int, **figures: float) -> dict[str, Any]:
    """Pairs take 1 ns an atom, and spreading a tenth of that."""
    times = {f"{phase}_seconds_per_step": 0.0 for phase in PHASES}
    times |= {"pairs_seconds_per_step": 1e-9 * atoms, "spread_seconds_per_step": 1e-10 * atoms}
    return {"atoms": atoms, "mesh_points": 8 * atoms, "outer_radius": 1, **times, **figures}


class Scripts(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def results_of(self, name: str, *arguments: object) -> dict[str, Any]:
        done = script(name, WATER, "--output", self.folder, "--repeats", 1, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return dict(json.loads((self.folder / f"{name}.json").read_text(encoding="utf-8")))

    def test_without_numpy_they_say_what_to_install(self) -> None:
        for name in ("baseline", "costs", "scaling", "validate", "validate-free-energy"):
            command = [sys.executable, "-B", "-E", "-S", name, "--help"]
            done = subprocess.run(command, cwd=ROOT / "scripts", capture_output=True, check=False)
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"pip install numpy matplotlib", done.stderr)
            self.assertNotIn(b"Traceback", done.stderr)

    def test_a_tiling_has_the_energy_of_its_copies(self) -> None:
        def lennard_jones(deck: Path) -> float:
            command = [TESSERA, "energy", str(deck), "--backend", "reference", "--json"]
            return float(json.loads(subprocess.check_output(command))["energies"]["LJ (SR)"])

        tiled = decks.tile(WATER, 4, self.folder / "tiled")
        self.assertAlmostEqual(lennard_jones(tiled) / lennard_jones(WATER), 4, delta=0.01)
        self.assertEqual([decks.tiling_of(n) for n in (7, 48)], [(7, 1, 1), (4, 4, 3)])

    def test_baseline_times_phases_and_compares_results(self) -> None:
        results = self.results_of("baseline", "--target", "opencl-cpu", "--peers", "none")
        (run,) = results["runs"]
        self.assertGreater(run["pairs_seconds_per_step"], 0)
        self.assertGreater(run["outer_entries"], run["inner_entries"])
        self.assertGreater(run["inner_entries"], 10 * run["atoms"])
        self.assertIn("| pairs |", (self.folder / "baseline.md").read_text(encoding="utf-8"))
        self.assertTrue(all((self.folder / f"{n}.png").exists() for n in ("phases", "roofline")))

        run["ns_per_day"] *= 1.5
        faster = self.folder / "faster.json"
        faster.write_text(json.dumps(results), encoding="utf-8")
        compared = script("baseline", "--compare", self.folder / "baseline.json", faster)
        self.assertRegex(compared.stdout, r"ns/day .* \+50\.0%")
        self.assertIn(
            "not a result of scripts/scaling",
            script("scaling", "--redraw", faster, "--output", self.folder).stderr,
        )

    def test_costs_passes_a_variant_its_options(self) -> None:
        sizes = ["--steps", 20, "--repeats", 1, "--target", "opencl-cpu"]
        done = script("costs", WATER, "--variant=--set dt=0.001", *sizes)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [line.split("|") for line in done.stdout.splitlines()[4:6]]
        for row, femtoseconds in zip(rows, (2, 1), strict=True):
            ns_per_day, microseconds = float(row[2]), float(row[3])
            self.assertAlmostEqual(ns_per_day * microseconds / 86_400, femtoseconds, delta=0.1)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_scaling_tells_transfers_from_waiting(self) -> None:
        sizes = ["--steps", 10, "--project-copies", 2, "--gpu-steps", 10]
        results = self.results_of("scaling", "--ranks", 2, "--no-weak", "--no-replay", *sizes)
        one, two = results["strong"]
        names = ("halo_transfer", "mesh_transfer", "mesh_copies", "waiting")
        parts = [f"{name}_seconds_per_step" for name in names]
        self.assertEqual([one[part] for part in parts], [0, 0, 0, 0])
        self.assertGreater(min(two[part] for part in parts), 0)
        self.assertLessEqual(sum(two[part] for part in parts), two["halos_seconds_per_step"])

        (default,) = results["strong_default"]
        self.assertLess(default["mesh_bytes_per_step"], two["mesh_bytes_per_step"])
        table = (self.folder / "scaling.md").read_text(encoding="utf-8")
        self.assertIn("| 2 | compact, by default | 0 |", table)

        # As saved before there were replays and runs in the default mode.
        del results["strong_default"], results["replays"]
        older = self.folder / "older.json"
        older.write_text(json.dumps(results), encoding="utf-8")
        done = script("scaling", "--redraw", older, "--output", self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("| 2 | the deck's | 0 |", done.stdout)

    def test_scaling_replays_a_rank_alone(self) -> None:
        sizes = ["--replay-ranks", 2, "--project-copies", 1, "--lifetimes", 1]
        results = self.results_of("scaling", "--replay-only", "--target", "opencl-cpu", *sizes)
        (replay,) = results["replays"]
        self.assertEqual((results["strong"], replay["ranks"]), ([], 2))
        table = (self.folder / "scaling.md").read_text(encoding="utf-8")
        self.assertRegex(table, r"\| 2 \| host-mpi \| compact \|.* pass \|")
        self.assertIn("a speed-up on N cards is a projection", table)

        replay["whole_microseconds"] = 300.0
        replay["replays"][0] |= {"microseconds": 200.0, "force_error": None, "correct": False}
        self.assertIn("| 1.50 | not a number | **WRONG** |", replay_report.tables([replay]))

    def test_projection_follows_its_assumptions(self) -> None:
        measured = made_up_run(
            125_000, ranks=4, pme_ranks=0, halo_bytes_per_step=4e5, mesh_bytes_per_step=6e5,
            halo_messages_per_step=8, mesh_messages_per_step=24,
        )  # fmt: skip
        limits = {"host_gb_per_second": 10, "host_round_microseconds": 15}
        gpu = {"limits": limits, "runs": [made_up_run(10_000), made_up_run(4_000_000)]}
        sixteen, *_ = projection.Projection(
            {"gpu": gpu, "strong": [measured], "weak": []}
        ).estimates()

        # A megabyte takes 200 us to the host and back, and 40 us on the network. A rank has eight
        # times the atoms, and 15/16 of its mesh leaves it, where 3/4 did.
        self.assertAlmostEqual(sixteen.computing, 1.05 * 4400 / 16)
        self.assertAlmostEqual(sixteen.halos, 4 * 0.1 * 240 + 26 * 2 + 2 * 25)
        self.assertAlmostEqual(sixteen.mesh_exchange, 8 * 0.15 * 1.25 * 240 + 30 * 2 + 4 * 25)
        self.assertAlmostEqual(sixteen.slow - sixteen.fast, 1.05 * 4000 / 16)


if __name__ == "__main__":
    unittest.main()
