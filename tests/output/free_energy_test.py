"""Free energy with the built program. Usage: free_energy_test.py TESSERA [TEST...]"""

import filecmp
import importlib
import importlib.util
import json
import re
import shutil
import sys
import unittest

import small_hybrid
from program_test import BAROSTAT, REFERENCE, SCRIPTS, TESSERA, ProgramTest, overrides
from small_deck import BOX

STATES = [
    "init-lambda-state=1",
    "fep-lambdas=0 0.1 0.4 1",
    "coul-lambdas=0 0.3 0.6 1",
    "vdw-lambdas=0 0.2 0.7 1",
]
EVERY_PART = [
    *STATES,
    "mass-lambdas=0 0.5 0.6 1",
    "bonded-lambdas=0 0.4 0.5 1",
    "restraint-lambdas=0 0.7 0.8 1",
]
SLOW_GROWTH = ["init-lambda=0", "delta-lambda=0.02"]
# GROMACS 2022 leaves the masses out of its energy differences, so these states agree in them.
SAME_MASSES = "mass-lambdas=0.4 0.4 0.4 0.4"
EXACT = ["tcoupl=no", "lincs-iter=4", "verlet-buffer-tolerance=-1", "rlist=0.95"]
PRESSURE = ["pcoupl=C-rescale", *BAROSTAT]
BLOCKS = [*STATES, *PRESSURE, "separate-dhdl-file=no", "dhdl-print-energy=total"]


class FreeEnergyTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        small_hybrid.write(self.deck)
        self.mdp = self.deck / "run.mdp"
        # The waters start exactly 0.6 nm apart.
        self.usual = self.mdp.read_text().replace("= 0.6\n", "= 0.65\n")
        self.usual += "free-energy = yes\nsc-alpha = 0.5\nsc-coul = yes\nnstdhdl = 4\n"

    def choose(self, *settings: str) -> None:
        lines = [line.partition("=") for line in (*self.usual.splitlines(), *settings) if line]
        options = {name.strip(): value for name, _, value in lines}
        self.mdp.write_text("".join(f"{name} = {value}\n" for name, value in options.items()))

    def grompp(self, program: str, *settings: str) -> None:
        self.choose(*settings)
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call(program, "-nobackup", "grompp", *named, "-maxwarn", "99")

    def mdrun(self, program: str, name: str, *flags: str) -> None:
        own = REFERENCE if program == TESSERA else ["-nt", "1", "-nobackup"]
        self.call(program, "mdrun", "-s", "topol.tpr", "-deffnm", name, *own, *flags)

    def heading(self, name: str) -> list[str]:
        return [line for line in (self.folder / name).read_text().splitlines() if line[0] == "@"]

    def rows(self, name: str) -> list[list[float]]:
        lines = (self.folder / name).read_text().splitlines()
        return [list(map(float, line.split())) for line in lines if line[0] not in "#@"]

    def assert_near(self, ours: list[list[float]], theirs: list[list[float]], limit: float) -> None:
        self.assertTrue(theirs)
        for place, rows in enumerate(zip(ours, theirs, strict=True)):
            for got, want in zip(*rows, strict=True):
                self.assertLess(abs(got - want), limit * (1 + abs(want)), (place, *rows))

    def extract_blocks(self, prefix: str) -> str:
        name = f"{prefix}-blocks.xvg"
        self.call("gmx", "energy", "-f", f"{prefix}.edr", "-s", "topol.tpr", "-odh", name)
        return name


@unittest.skipUnless(shutil.which("gmx_d") and shutil.which("gmx"), "needs gmx and gmx_d")
class AsGromacs(FreeEnergyTest):
    def run_both(self, *settings: str) -> None:
        self.grompp("gmx_d", "nsteps=20", *EXACT, *settings)
        self.mdrun("gmx_d", "theirs")
        self.mdrun(TESSERA, "ours")

    def dump(self, flag: str, name: str) -> str:
        return self.call("gmx_d", "dump", flag, name)

    def compare_trajectories(self) -> None:
        dumps = [self.dump("-f", f"{prefix}.trr") for prefix in ("ours", "theirs")]
        self.assert_near(
            *([list(map(float, re.findall(r"lambda= *(\S+)", x)))] for x in dumps), 1e-6
        )
        ends = [re.findall(r" x\[ *\d+\]=\{(.*)\}", x.rsplit("frame", 1)[1]) for x in dumps]
        self.assertEqual(len(ends[0]), 204)
        for got, want in zip(*ends, strict=True):
            gap = [
                float(x) - float(y) for x, y in zip(got.split(","), want.split(","), strict=True)
            ]
            for axis in (2, 1, 0):
                images = round(gap[axis] / BOX[axis][axis])
                gap = [x - images * y for x, y in zip(gap, BOX[axis], strict=True)]
            self.assert_near([gap], [[0, 0, 0]], 2e-5)

    def test_twenty_steps_of_a_hybrid(self) -> None:
        for settings in ([*STATES, SAME_MASSES, "dhdl-print-energy=total"], SLOW_GROWTH):
            with self.subTest(settings):
                self.run_both("nstdhdl=1", *settings)
                self.assert_near(self.rows("ours.xvg"), self.rows("theirs.xvg"), 1e-4)
                self.compare_trajectories()

    def test_headings_and_energy_terms(self) -> None:
        for settings in (
            [*EVERY_PART, *PRESSURE, "dhdl-print-energy=potential"],
            [*STATES, "calc-lambda-neighbors=-1", "dhdl-derivatives=no"],
            ["init-lambda=0.3", *PRESSURE],
            ["init-lambda=0.3", "fep-lambdas=0 1", *PRESSURE],
            ["init-lambda-state=0", "delta-lambda=0.01", "vdw-lambdas=0 0.2 1"],
        ):
            with self.subTest(settings):
                self.run_both("nsteps=0", "tcoupl=v-rescale", *settings)
                self.assertEqual(self.heading("ours.xvg"), self.heading("theirs.xvg"))
                self.assertEqual(len(self.rows("ours.xvg")[0]), len(self.rows("theirs.xvg")[0]))
                ours, theirs = (
                    re.findall(r"^ +(\d+) +(\S+/dl) ", self.dump("-e", f"{prefix}.edr"), re.M)
                    for prefix in ("ours", "theirs")
                )
                self.assertTrue(theirs)
                self.assertEqual(ours, theirs)

    def test_blocks_of_the_energy_file(self) -> None:
        self.run_both(*BLOCKS, SAME_MASSES, "pcoupl=Berendsen", "nstpcouple=2")
        self.assertFalse((self.folder / "ours.xvg").exists())
        ours, theirs = (self.rows(self.extract_blocks(prefix)) for prefix in ("ours", "theirs"))
        self.assertEqual(len(ours), 6)
        self.assert_near(ours, theirs, 1e-4)
        self.call(TESSERA, "plot", "ours")
        self.assertIn("dVcoul/dl", (self.folder / "ours.html").read_text().split("Statistics")[0])

    def test_slow_growth_changes_hands(self) -> None:
        self.grompp("gmx", *EXACT, *SLOW_GROWTH)
        self.mdrun(TESSERA, "whole")
        self.mdrun("gmx", "md", "-nsteps", "10")
        self.mdrun(TESSERA, "md", "-cpi", "md.cpt", "-nsteps", "10")
        self.mdrun("gmx", "md", "-cpi", "md.cpt", "-noappend")
        joined = self.rows("md.xvg") + self.rows("md.part0003.xvg")[1:]
        self.assert_near(joined, self.rows("whole.xvg"), 2e-3)

    def test_a_checkpoint_of_another_state_is_refused(self) -> None:
        self.grompp("gmx", *EXACT, *STATES)
        self.mdrun("gmx", "md", "-nsteps", "10")
        self.grompp("gmx", *EXACT, *STATES, "init-lambda-state=2")
        told = self.call(TESSERA, "mdrun", "-s", "topol", "-deffnm", "md", "-cpi", status=2)
        self.assertIn("is of lambda state 1, but the .tpr of 2", told)

    def test_takes_over_the_rows_that_wait_for_a_frame(self) -> None:
        self.grompp("gmx", *EXACT, *BLOCKS, SAME_MASSES, "pcoupl=no", "nstenergy=20")
        self.mdrun(TESSERA, "whole")
        self.mdrun("gmx", "md", "-nsteps", "10")
        self.mdrun(TESSERA, "md", "-cpi", "md.cpt")
        joined, whole = (self.rows(self.extract_blocks(prefix)) for prefix in ("md", "whole"))
        self.assertEqual(len(whole), 11)
        self.assert_near(joined, whole, 2e-3)


@unittest.skipUnless(shutil.which("gmx"), "needs gmx")
class Analysis(FreeEnergyTest):
    def run_states(self, *settings: str) -> None:
        for state in range(4):
            self.choose(*settings, f"init-lambda-state={state}", "nsteps=100")
            self.run_deck(f"state{state}")

    def bar(self, flag: str, suffix: str) -> str:
        told = self.call("gmx", "bar", flag, *(f"state{state}{suffix}" for state in range(4)))
        total = re.search(r"^total +0 - +3, +DG +(-?\d+\.\d+)", told, re.M)
        assert total, told
        return total[1]

    def test_gmx_bar_reads_files_and_blocks_alike(self) -> None:
        self.run_states(*STATES, *PRESSURE)
        from_files = self.bar("-f", ".xvg")
        self.run_states(*BLOCKS)
        self.assertEqual(self.bar("-g", ".edr"), from_files)

    @unittest.skipUnless(importlib.util.find_spec("alchemlyb"), "needs alchemlyb")
    def test_alchemlyb_finds_every_column(self) -> None:
        self.choose(*STATES, *PRESSURE, "calc-lambda-neighbors=-1", "dhdl-print-energy=potential")
        self.run_deck("md")
        parser = importlib.import_module("alchemlyb.parsing.gmx")
        path, rows = str(self.folder / "md.xvg"), self.rows("md.xvg")
        thermal = 0.008314462618 * 300

        slopes = parser.extract_dHdl(path, T=300)
        self.assertEqual(list(slopes.columns), ["fep", "coul", "vdw"])
        self.assertEqual(slopes.index[1], (0.008, 0.1, 0.3, 0.2))
        self.assert_near((slopes * thermal).values.tolist(), [row[2:5] for row in rows], 1e-6)

        reduced = parser.extract_u_nk(path, T=300)
        self.assertEqual(reduced.columns[2], (0.4, 0.6, 0.7))
        wanted = [[row[1] + difference + row[9] for difference in row[5:9]] for row in rows]
        self.assert_near((reduced * thermal).values.tolist(), wanted, 1e-6)


class OwnFiles(FreeEnergyTest):
    def test_kills_lose_no_row(self) -> None:
        self.choose("init-lambda=0", "delta-lambda=0.0005", "nstdhdl=1", "nsteps=1000")
        run = [TESSERA, "run", str(self.deck), "--maxwarn", "5", *REFERENCE]
        self.call(sys.executable, str(SCRIPTS / "kill-and-resume"), "--kills", "4", "--", *run)

    def test_a_split_run_equals_a_whole_run(self) -> None:
        for name, settings in (("file", [*EVERY_PART, *PRESSURE]), ("blocks", BLOCKS)):
            self.choose(*settings)
            self.run_deck(name, "--deterministic")
            for steps in ("8", "17", "40"):
                self.run_deck(f"split-{name}", "--deterministic", "--resume", "--steps", steps)
            self.assert_same_files(name, f"split-{name}")
        self.assertTrue(
            filecmp.cmp(self.folder / "file.xvg", self.folder / "split-file.xvg", False)
        )
        self.assertEqual(len(self.rows("split-file.xvg")), 11)
        changed = ["--deterministic", "--resume", *overrides("init-lambda-state=2", "nsteps=50")]
        self.assertIn("init-lambda-state was '1'", self.run_deck("blocks", *changed, status=2))

    def test_reruns_and_single_points_have_the_potential_parts(self) -> None:
        self.choose(*EVERY_PART, "nstdhdl=10", "calc-lambda-neighbors=-1", "continuation=no")
        self.run_deck("md")
        deck = [str(self.deck), *REFERENCE]
        self.call(TESSERA, "rerun", *deck, "--trajectory", "md.trr", "-o", "again")
        self.assertEqual(self.heading("again.xvg"), self.heading("md.xvg"))
        again, original = (
            [[row[column] for column in (0, 3, 4, 6)] for row in self.rows(name)]
            for name in ("again.xvg", "md.xvg")
        )
        self.assert_near(again, original, 1e-3)

        self.call(TESSERA, "rerun", *deck, "--trajectory", str(self.deck / "conf.gro"), "-o", "one")
        told = self.call(TESSERA, "energy", *deck, "--json")
        point = json.JSONDecoder().raw_decode(told)[0]
        row = self.rows("one.xvg")[0]
        self.assert_near([[*point["dvdl"].values(), *point["foreign"]]], [row[1:2] + row[3:]], 1e-6)

    def test_minimisation_keeps_its_lambda(self) -> None:
        self.choose(*STATES, "integrator=steep", "nsteps=5")
        self.run_deck("em")
        self.assertIn("dVvdw/dl", (self.folder / "em.log").read_text())
        self.assertFalse((self.folder / "em.xvg").exists())


class LongMolecules(ProgramTest):
    """Three beads on a line, with opposite charges at the ends."""

    def write(self, name: str, length: float, box: float, shift: float = 0) -> None:
        beads = [
            f"    1MOL      C{n + 1:5}{1 + shift + n * length / 2:8.3f}   1.000   1.000"
            for n in range(3)
        ]
        (self.deck / name).write_text("\n".join(["", "3", *beads, f"{box} {box} {box}", ""]))

    def energy(self, length: float, box: float, *options: str, status: int = 0) -> str:
        self.write("conf.gro", length, box)
        (self.deck / "topol.top").write_text(
            "[ defaults ]\n1 2\n[ atomtypes ]\nC 12 0 A 0 0\n[ moleculetype ]\nMOL 1\n[ atoms ]\n"
            "1 C 1 MOL C 1 1\n2 C 1 MOL C 2 0\n3 C 1 MOL C 3 -1\n[ bonds ]\n1 2 5\n2 3 5\n"
            "[ position_restraints ]\n2 1 0 0 0 9 9 9\n[ system ]\nx\n[ molecules ]\nMOL 1\n"
        )
        (self.deck / "run.mdp").write_text(
            "coulombtype = reaction-field\nrcoulomb = 0.8\nrvdw = 0.8\nfree-energy = yes\n"
            "couple-moltype = MOL\ncouple-lambda1 = none\ninit-lambda = 0\n"
        )
        command = [TESSERA, "energy", str(self.deck), *REFERENCE, "--json", *options]
        return self.call(*command, status=status)

    def test_a_reaction_field_goes_on_beyond_the_cutoff(self) -> None:
        told = [self.energy(length, 4) for length in (0.798, 0.802)]
        near, far = (json.JSONDecoder().raw_decode(x)[0]["energies"]["Potential"] for x in told)
        self.assertAlmostEqual(near, far, delta=2)
        self.assertEqual(["beyond the cut-off" in each for each in told], [False, True])

    def test_what_reaches_another_image_is_refused(self) -> None:
        self.assertNotIn("half the box", self.energy(2.5, 8))
        self.assertIn("1 and 3 of MOL are 2.5 nm apart", self.energy(2.5, 4.5, status=2))
        self.write("moved.gro", 0.5, 4, shift=4)
        told = self.energy(0.5, 4, "--restraints-b", str(self.deck / "moved.gro"), status=2)
        self.assertIn("restraint of atom 2 moves by half the box", told)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
