"""Holds the program to what version 0.1.0 offered and stored.

Usage: release_test.py TESSERA [TEST...]
A release only ever adds to these tests: each line is something that a user's script may rely on.
"""

import importlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import small_deck

TESSERA = str(Path(sys.argv[1]).resolve())
ROOT = Path(__file__).resolve().parents[2]
STORED_RUNS = ROOT.parent / "shared/released/877cec3"
PEPTIDE = str(ROOT / "inputs/peptide")
TWO_RANKS = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
REFERENCE = ["--backend", "reference"]
DONE, FAILED, BAD_INPUT = 0, 1, 2

SUBCOMMANDS = "bench check compare devices energy manual plot run tune"
CAPABILITIES = "fp64 int64-atomics float-atomics large-groups large-local-memory"
DEVICE_FLAGS = ["--subgroup-size", "0", "--no-self-check"]
DEVICE_FLAGS += [word for name in CAPABILITIES.split() for word in ("--without", name)]

SUMMARY_KEYS = """format_version version title atoms steps finished ranks backend device seed
    deterministic ns_per_day drift first_step_seconds loop_seconds loop_steps peak_host_bytes
    choices phases statistics"""
DEVICE_KEYS = """peak_device_bytes outer_entries inner_entries charge_only_entries outer_radius
    search_interval prune_interval listed_terms mesh_points mesh_order"""
TIMED_PARTS = """sort search prune pairs spread fft solve gather bonded update halos mesh_copies
    output repartition halo_transfer mesh_transfer waiting"""
RANK_KEYS = """halo_bytes_per_step halo_messages_per_step mesh_bytes_per_step
    mesh_messages_per_step load_imbalance"""
DEVICE_CHOICES = (
    "Platform,Team size,Outer pair list,Inner pair list,PME grid,Ewald splitting,Tuning"
)
TUNED_AXES = """pair-group pair-registers prune-group prune-registers prune-batch search-group
    search-registers prune-interval search-interval lanes"""


class ReleaseTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command, status=DONE, answers="", **variables):
        """Returns standard output, and standard error too where a failure is expected."""
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | variables,
            input=answers,
            text=True,
            capture_output=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout + (result.stderr if status != DONE else "")

    def tessera(self, *arguments, **options):
        return self.call(TESSERA, *arguments, **options)

    def summary(self, prefix="md"):
        return json.loads((self.folder / f"{prefix}.json").read_text())

    def assert_has(self, found, names):
        wanted = set(names.split() if isinstance(names, str) else names)
        self.assertEqual(wanted - set(found), set(), "these are missing")


@unittest.skipUnless(STORED_RUNS.exists(), "needs the folder ../shared")
@unittest.skipUnless(shutil.which("gmx") and importlib.util.find_spec("h5py"), "needs gmx and h5py")
class StoredRuns(ReleaseTest):
    """Each ended at step 100, with energies and compressed frames every 50 steps."""

    def copy(self, name):
        for file in (STORED_RUNS / name).iterdir():
            shutil.copyfile(file, self.folder / file.name)

    def resume(self, *options, status=DONE):
        return self.tessera("run", ".", "-o", "md", "--h5md", "--resume", *options, status=status)

    def energies(self, name):
        """By frame."""
        self.call("gmx", "-nobackup", "energy", "-dp", "-f", "md.edr", answers=f"{name}\n\n")
        rows = (self.folder / "energy.xvg").read_text().splitlines()
        return [float(row.split()[1]) for row in rows if row[0] not in "#@"]

    def steps_in(self, name):
        return [int(n) for n in re.findall(r"step= *(\d+)", self.call("gmx", "dump", "-f", name))]

    def h5md_positions(self, folder):
        with importlib.import_module("h5py").File(folder / "md.h5md") as file:
            positions = file["particles/system/position"]
            return positions["step"][()].tolist(), positions["value"][()].tolist()

    def check_extension(self, name, options, at_step_200):
        """`at_step_200` is what version 0.1.0 got when it extended the run on the reference."""
        self.copy(name)
        stored, before = STORED_RUNS / name, self.summary()
        stored_energies = {quantity: self.energies(quantity) for quantity in at_step_200}
        self.tessera("plot", "md")
        refusal = self.resume(*options, "--steps", "200", "--set", "dt=0.001", status=BAD_INPUT)
        self.assertIn("dt was", refusal)
        self.resume(*options, *REFERENCE, "--steps", "200")

        for file in ("md.xtc", "md.trr"):
            earlier = (stored / file).read_bytes()
            self.assertTrue((self.folder / file).read_bytes().startswith(earlier), file)
        log_before_step_100 = re.split(r" +Step +Time\s+100 ", (stored / "md.log").read_text())[0]
        self.assertTrue((self.folder / "md.log").read_text().startswith(log_before_step_100))
        self.assertEqual(self.steps_in("md.xtc"), [0, 50, 100, 150, 200])
        self.assertEqual(self.steps_in("md.trr"), [0, 100, 200])
        steps, positions = self.h5md_positions(self.folder)
        self.assertEqual(steps, [0, 50, 100, 150, 200])
        self.assertTrue(positions[:3] == self.h5md_positions(stored)[1])

        after = self.summary()
        self.assertEqual((after["steps"], after["finished"]), (200, True))
        self.assertEqual(after["seed"], before["seed"])
        self.assertEqual(list(after["statistics"]), list(before["statistics"]))
        for quantity, expected in at_step_200.items():
            values = self.energies(quantity)
            self.assertEqual(len(values), 5)
            # The step of the checkpoint is measured again, here by another backend.
            *earlier, at_step_100 = stored_energies[quantity]
            self.assertEqual(values[:2], earlier)
            self.assertAlmostEqual(values[2], at_step_100, delta=1e-4 * abs(expected), msg=quantity)
            self.assertAlmostEqual(values[4], expected, delta=2e-5 * abs(expected), msg=quantity)
        potential = self.energies("Potential")
        self.assertAlmostEqual(after["statistics"]["Potential"]["mean"], sum(potential) / 5, 1)

        stage = ["run", ".", "-o", "next", "--steps", "0", *REFERENCE]
        self.tessera(*stage, "-t", str(stored / "md.checkpoint.h5"))

    def test_argon(self):
        ending = {"Potential": -593.9156, "Conserved": -345.4130, "Volume": 61.22161}
        self.check_extension("argon", [], ending)

    def test_melt(self):
        ending = {"Potential": -36494.81, "Conserved": -27698.86, "Volume": 10.89711}
        self.check_extension("melt", [], ending)

    def test_sites(self):
        ending = {"Potential": -12470.55, "Conserved": -10230.37, "Volume": 9.243547}
        self.check_extension("sites", ["--deterministic"], ending)

    def test_sites_in_one_leg_as_in_two(self):
        self.copy("sites")
        for file in list(self.folder.glob("md.*")):
            shutil.copy(file, self.folder / f"legs{file.name.removeprefix('md')}")
        options = ["--deterministic", "--backend", "opencl", "--h5md", "--resume", "--steps"]
        self.tessera("run", ".", "-o", "md", *options, "200")
        for steps in ("135", "200"):
            self.tessera("run", ".", "-o", "legs", *options, steps)
        for suffix in ("xtc", "trr", "edr", "gro"):
            one, two = (self.folder / f"{prefix}.{suffix}" for prefix in ("md", "legs"))
            self.assertTrue(one.read_bytes() == two.read_bytes(), suffix)


class CommandLine(ReleaseTest):
    """All that needs no kernel."""

    def setUp(self):
        super().setUp()
        self.deck = small_deck.write(self.folder / "deck")
        (self.folder / "groups.ndx").write_text(
            "[ BEA ]\n1 2 3 4 5 6 7 8 9 10 11 12\n[ Rest ]\n" + "\n".join(map(str, range(13, 205)))
        )
        self.deck_flags = ["-f", "deck/run.mdp", "-p", "deck/topol.top", "-c", "deck/conf.gro"]
        self.deck_flags += ["-r", "deck/conf.gro", "-n", "groups.ndx", "--maxwarn", "5"]
        self.deck_flags += ["--set", "tc-grps=BEA Rest", "--set", "energygrps=BEA Rest"]
        self.flags = [*self.deck_flags, *REFERENCE, *DEVICE_FLAGS]

    def test_help_version_and_manual(self):
        self.assertRegex(self.tessera("--version"), r"\d+\.\d+\.\d+")
        for flag in ("-h", "--help"):
            self.assert_has(self.tessera(flag).split(), SUBCOMMANDS)
            for subcommand in SUBCOMMANDS.split():
                self.assertIn(f"Usage: tessera {subcommand}", self.tessera(subcommand, flag))
        self.assertIn(".TH", self.tessera("manual", "man"))
        self.assertIn("complete ", self.tessera("manual", "bash"))

    def test_exit_statuses(self):
        for subcommand in SUBCOMMANDS.split():
            self.tessera(subcommand, "--no-such-flag", status=BAD_INPUT)
        self.tessera("no-such-subcommand", status=BAD_INPUT)
        self.tessera("check", "no-such-deck", status=BAD_INPUT)
        self.tessera("run", *self.flags, status=BAD_INPUT)
        self.tessera("plot", "no-such-run", status=BAD_INPUT)
        blow_up = ["--set", "gen-temp=1e12"]
        self.assertIn("blew", self.tessera("run", *self.flags, *blow_up, "-o", "md", status=FAILED))

    def test_check_and_where_includes_are_found(self):
        self.tessera("check", *self.deck_flags)
        (self.folder / "data/top").mkdir(parents=True)
        (self.deck / "topol.top").rename(self.folder / "data/top/whole.itp")
        (self.deck / "topol.top").write_text('#include "whole.itp"\n')
        self.tessera("check", *self.deck_flags, status=BAD_INPUT)
        self.tessera("check", *self.deck_flags, GMXLIB=str(self.folder / "data/top"))
        self.tessera("check", *self.deck_flags, GMXDATA=str(self.folder / "data"))

    def test_energy(self):
        self.assertIn("Potential", self.tessera("energy", "deck", *REFERENCE))
        options = ["--json", "--forces", "f.txt", "--as-run", "--pme-ranks", "0"]
        result = json.loads(self.tessera("energy", *self.flags, *options))
        self.assertEqual((result["atoms"], result["pme_grid"]), (204, None))
        self.assert_has(result["energies"], ["Bond", "LJ (SR)", "Coulomb (SR)", "Potential"])
        self.assert_has(result["group_energies"], "Coul-SR:BEA-Rest LJ-SR:Rest-Rest")
        self.assertEqual([len(row) for row in result["virial"]], [3, 3, 3])
        forces = (self.folder / "f.txt").read_text().splitlines()
        self.assertEqual([len(line.split()) for line in forces], [3] * 204)

    def test_compare(self):
        table = self.tessera("compare", *self.flags, *REFERENCE, "--steps", "3")
        self.assertIn("After 3 steps", table)

    def test_run_and_plot(self):
        options = ["--h5md", "--deterministic", "--no-tune", "--pme-ranks", "0", "--resume"]
        options += ["--checkpoint-every", "100", "--max-hours", "1"]
        self.tessera("run", *self.flags, *options, "--output", "md", "--steps", "10")
        self.tessera("run", *self.flags, *options, "-o", "md", "--steps", "20")
        self.tessera("plot", "md")
        suffixes = "log gro edr xtc trr h5md json checkpoint.h5 html".split()
        self.assert_has(os.listdir(self.folder), [f"md.{suffix}" for suffix in suffixes])
        summary = self.summary()
        self.assert_has(summary, SUMMARY_KEYS)
        self.assertEqual((summary["format_version"], summary["loop_steps"]), (1, 10))
        self.assert_has(summary["phases"], "forces update output")
        self.assert_has(summary["statistics"]["T-Rest"], "count min max mean std")

        for start in ("md.checkpoint.h5", "md.trr"):
            minimise = ["--set", "integrator=steep", "--steps", "2"]
            self.tessera("run", *self.flags, *minimise, "-t", start, "-o", "em")
        self.assert_has(
            self.summary("em")["minimisation"], "converged potential largest_force atom"
        )

    def test_devices(self):
        self.assertIn(
            "would take the reference", self.tessera("devices", *REFERENCE, *DEVICE_FLAGS)
        )
        self.assertIn("would take", self.tessera("devices", "--backend", "auto"))
        for size in ("8", "16", "32", "64"):
            self.tessera("devices", *REFERENCE, "--subgroup-size", size)

    def test_a_missing_device_is_bad_input_and_no_unknown_flag(self):
        for command in (
            ["devices"],
            ["bench", "limits"],
            ["energy", *self.deck_flags],
            ["tune", *self.deck_flags],
            ["run", *self.deck_flags, "-o", "md"],
            ["compare", *self.deck_flags, *REFERENCE],
        ):
            for backend in ("opencl", "cuda"):
                choice = ["--backend", backend, "--device", "98,99"]
                message = self.tessera(*command, *choice, status=BAD_INPUT)
                self.assertRegex(message, "(?i)no .*device|device 98|built without")

    def test_tune_and_bench_take_their_flags_and_refuse_the_reference(self):
        search = ["--seconds", "1", "--exhaustive", "--vary", "pairs,prune,search,intervals,lanes"]
        refusal = self.tessera("tune", *self.flags, *search, status=BAD_INPUT)
        self.assertIn("nothing to tune", refusal)
        refusal = self.tessera("bench", "limits", *REFERENCE, *DEVICE_FLAGS, status=BAD_INPUT)
        self.assertIn("not the reference", refusal)


class OnADevice(ReleaseTest):
    """These take inputs/peptide, whose kernels other tests compile as well."""

    def test_bench(self):
        options = ["--elements", "4096", "--json"]
        common = "format_version backend device elements copy_gb_per_second"
        limits = json.loads(self.tessera("bench", "limits", *options))
        self.assert_has(limits, f"{common} gflop_per_second launch_microseconds")
        self.assert_has(limits, "host_gb_per_second host_round_microseconds")
        report = json.loads(self.tessera("bench", "reductions", *options, "--without", "fp64"))
        self.assert_has(report, common)
        for row in report["reductions"]:
            self.assert_has(row, "pattern subgroups fp64 correct gb_per_second share_of_copy")
            self.assertEqual(row["answers"], row["exact"])
        self.assertEqual(len({row["pattern"] for row in report["reductions"]}), 6)

    def test_the_self_check(self):
        self.assertIn("Passed: ", self.tessera("devices", "--check", "--device", "0"))

    def test_the_summary_of_two_ranks(self):
        run = [TESSERA, "run", PEPTIDE, "-o", "md", "--steps", "10", "--pme-ranks", "1"]
        self.call(*TWO_RANKS, *run, TESSERA_GUESTS="1", TESSERA_NO_SHARED_MEMORY="1")
        summary = self.summary()
        self.assert_has(summary, f"{SUMMARY_KEYS} {DEVICE_KEYS} {RANK_KEYS}")
        self.assert_has(summary["choices"], ["Domains", "Halo transport", "PME ranks"])
        self.assertNotIn("shared memory", summary["choices"]["Halo transport"])
        self.assertIn("1 dedicated", summary["choices"]["PME ranks"])

    def test_variables_that_change_no_answer(self):
        bench = ["bench", "limits", "--elements", "4096"]
        self.assertIn("GB/s", self.tessera(*bench, TESSERA_UNOPTIMISED_KERNELS="1"))
        self.call(*TWO_RANKS, TESSERA, "devices", TESSERA_GUESTS="0")

    def test_a_stored_tuning_is_used(self):
        usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        cache = {
            "XDG_CACHE_HOME": str(self.folder),
            "POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR", str(usual / "pocl/kcache")),
        }
        deck = [PEPTIDE, "--no-self-check"]
        self.tessera("tune", *deck, "--vary", "intervals", "--seconds", "0.01", **cache)

        # The file's name and heading identify the device and the kind of system.
        (file,) = (self.folder / "tessera/tuning").iterdir()
        device, system = file.read_text().splitlines()[1:3]
        self.assertRegex(
            device,
            r"^device (opencl|cuda), .+, .+, driver .+, \d+ units, sub-groups of \d+, "
            r"teams of \d+, float atomics (true|false)$",
        )
        self.assertEqual(
            system,
            "system 2^11 atoms, mesh, cut-off 0.9 nm, time step 0.002 ps, buffer tolerance 0.005",
        )
        key = f"{device}\n{system}"
        self.assertEqual(file.name, f"{zlib.crc32(key.encode()):08x}.txt")

        values = [128, 0, 64, 64, 2, 128, 64, 4, 40, 0]
        text = f"tessera tuning 1\n{key}\n"
        text += "".join(f"{axis} {n}\n" for axis, n in zip(TUNED_AXES.split(), values, strict=True))
        file.write_text(f"{text}checksum {zlib.crc32(text.encode()):08x}\n")
        self.tessera("run", *deck, "-o", "md", "--steps", "10", **cache)
        summary = self.summary()
        self.assertEqual((summary["prune_interval"], summary["search_interval"]), (4, 40))
        self.assert_has(summary, f"{SUMMARY_KEYS} {DEVICE_KEYS}")
        self.assert_has(summary, [f"{part}_seconds_per_step" for part in TIMED_PARTS.split()])
        self.assert_has(summary["choices"], DEVICE_CHOICES.split(","))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
