"""Runs the built program. Usage: program_test.py TESSERA [TEST...]"""

import filecmp
import importlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import warnings
from pathlib import Path
from typing import Any

import small_deck

TESSERA = str(Path(sys.argv[1]).resolve())
SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
REFERENCE = ["--backend", "reference"]
TWO_RANKS = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
BAROSTAT = ["tau-p=5", "ref-p=1", "compressibility=4.5e-5", "nstpcouple=7"]


def overrides(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.deck = small_deck.write(self.folder / "the deck")

    def call(self, *command: str, status: int = 0, answers: str = "") -> str:
        result = subprocess.run(
            command, cwd=self.folder, input=answers, text=True, capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def run_command(self, prefix: str, *options: str) -> list[str]:
        backend = [] if "--backend" in options else REFERENCE
        return [TESSERA, "run", str(self.deck), "-o", prefix, "--maxwarn", "5", *backend, *options]

    def run_deck(self, prefix: str, *options: str, status: int = 0) -> str:
        return self.call(*self.run_command(prefix, *options), status=status)

    def summary(self, prefix: str) -> dict[str, Any]:
        return dict(json.loads((self.folder / f"{prefix}.json").read_text()))

    def assert_same_files(self, first: str, second: str) -> None:
        for suffix in (".xtc", ".trr", ".edr", ".gro"):
            paths = [self.folder / (prefix + suffix) for prefix in (first, second)]
            self.assertTrue(filecmp.cmp(paths[0], paths[1], shallow=False), second + suffix)


@unittest.skipUnless(
    shutil.which("gmx") and importlib.util.find_spec("MDAnalysis"), "needs gmx and MDAnalysis"
)
class OtherToolsRead(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        warnings.simplefilter("ignore")
        self.mdanalysis = importlib.import_module("MDAnalysis")
        self.numpy = importlib.import_module("numpy")

    def frames(self, name: str) -> list[Any]:
        """In nm and ps."""
        path = str(self.folder / name)
        reader = self.mdanalysis.coordinates.core.get_reader_for(path)(path, convert_units=False)
        return [frame.copy() for frame in reader]

    def curve(self, name: str) -> list[float]:
        return list(self.numpy.loadtxt(self.folder / name, comments=("#", "@"))[:, 1])

    def assert_close(self, first: object, second: object, limit: float) -> None:
        self.numpy.testing.assert_allclose(first, second, rtol=0, atol=limit)

    def check_trajectories(self) -> None:
        xtc, trr, h5md = (self.frames(f"md.{kind}") for kind in ("xtc", "trr", "h5md"))
        for frames in (xtc, trr, h5md):
            self.assert_close([frame.time for frame in frames], [0, 0.02, 0.04, 0.06, 0.08], 1e-7)
        for compressed, full, portable in zip(xtc, trr, h5md, strict=True):
            self.assert_close(compressed.positions, full.positions, 0.000501)
            self.assert_close(compressed.dimensions, full.dimensions, 1e-5)
            self.assert_close(portable.triclinic_dimensions, full.triclinic_dimensions, 1e-5)
            for data in ("positions", "velocities", "forces"):
                self.assert_close(getattr(portable, data), getattr(full, data), 0)
            bonds = self.numpy.diff(full.positions[: small_deck.BEADS], axis=0)
            self.assert_close(self.numpy.linalg.norm(bonds, axis=1), 0.15, 0.06)

        with importlib.import_module("h5py").File(self.folder / "md.checkpoint.h5") as checkpoint:
            state = {name: data[()] for name, data in checkpoint["state"].items()}
        self.assert_close(trr[-1].velocities, state["velocities"], 1e-6)
        self.assert_close(trr[-1].triclinic_dimensions, state["box"], 1e-5)
        images = (trr[-1].positions - state["positions"]) @ self.numpy.linalg.inv(state["box"])
        self.assert_close(images, images.round(), 1e-6)
        self.assert_close(self.frames("md.gro")[0].positions, trr[-1].positions, 0.000501)

    def check_energies(self) -> None:
        statistics = self.summary("md")["statistics"]
        names = ["Bond", "Potential", "Temperature", "Pressure", "Density", "Vir-XY", "T-SOL"]
        report = self.call("gmx", "energy", "-f", "md.edr", answers="\n".join(names) + "\n\n")
        for name in names:
            row = re.search(rf"^{name} +(\S+) +\S+ +(\S+)", report, re.MULTILINE)
            assert row, report
            scale = abs(statistics[name]["mean"]) + statistics[name]["std"]
            self.assert_close(float(row[1]), statistics[name]["mean"], 1e-5 * scale)
            self.assert_close(float(row[2]), statistics[name]["std"], 1e-5 * scale)

    def check_analysis(self) -> None:
        for option, name in (("-f", "md.xtc"), ("-f", "md.trr"), ("-e", "md.edr")):
            self.assertRegex(self.call("gmx", "check", option, name), r"Last .*4 time +0\.080")
        advice = re.search("gmx grompp .*", (self.folder / "md.log").read_text())
        assert advice
        self.call(*shlex.split(advice[0]))
        chain = self.numpy.array([f.positions[: small_deck.BEADS] for f in self.frames("md.xtc")])
        spread = chain - chain.mean(axis=1, keepdims=True)

        self.call("gmx", "gyrate", "-f", "md.xtc", "-s", "md.tpr", answers="BEA\n")
        radii = self.numpy.sqrt((spread**2).sum(axis=2).mean(axis=1))
        self.assert_close(self.curve("gyrate.xvg"), radii, 1e-5)

        plain = ["-fit", "none", "-nomw", "-nopbc"]
        self.call("gmx", "rms", "-f", "md.xtc", "-s", "md.gro", *plain, answers="BEA\n")
        deviations = self.numpy.sqrt(((chain - chain[-1]) ** 2).sum(axis=2).mean(axis=1))
        self.assert_close(self.curve("rmsd.xvg"), deviations, 1e-5)

    def check_a_resumed_run(self, launcher: list[str], backend: list[str]) -> None:
        options = ["--h5md", "--resume", *backend, *overrides("pcoupl=C-rescale", *BAROSTAT)]
        for steps in ("23", "40"):
            self.call(*launcher, *self.run_command("md", "--steps", steps, *options))
        self.check_trajectories()
        self.check_energies()
        self.check_analysis()

    def test_one_rank(self) -> None:
        self.check_a_resumed_run([], REFERENCE)

    def test_two_ranks(self) -> None:
        self.check_a_resumed_run(TWO_RANKS, ["--backend", "auto"])

    def test_xtc_groups_and_precisions(self) -> None:
        # Ten million grid points to the nm is beyond what XTC packs into one number.
        (self.deck / "index.ndx").write_text(
            "[ few ]\n1 2 3 20\n[ BEA ]\n1 2 3 4 5 6 7 8 9 10 11 12\n[ SOL ]\n"
            + "\n".join(map(str, range(13, 205)))
        )
        for group, atoms, precision in (
            ("few", [0, 1, 2, 19], 1000),
            ("BEA", slice(0, 12), 10),
            ("SOL", slice(12, None), 100000),
            ("SOL", slice(12, None), 10000000),
        ):
            choice = overrides(f"compressed-x-grps={group}", f"compressed-x-precision={precision}")
            self.run_deck(f"p{precision}", "--steps", "10", *choice)
            compressed, full = (self.frames(f"p{precision}.{kind}")[1] for kind in ("xtc", "trr"))
            self.assert_close(compressed.positions, full.positions[atoms], 0.5 / precision + 1e-6)

    def test_a_stage_starts_from_what_gromacs_wrote(self) -> None:
        files = [f"{self.deck}/{name}" for name in ("run.mdp", "conf.gro", "topol.top")]
        self.call("gmx", "grompp", "-f", files[0], "-c", files[1], "-p", files[2], "-maxwarn", "5")
        self.call("gmx", "mdrun", "-nt", "1", "-nsteps", "10")
        self.call("gmx", "trjconv", "-f", "state.cpt", "-o", "state.trr")
        carry_on = overrides("gen-vel=no", "continuation=yes")
        for state in ("state.trr", "state.cpt"):
            self.run_deck("next", "-t", state, "--steps", "0", *carry_on)
            ours, theirs = self.frames("next.trr")[0], self.frames("traj.trr")[-1]
            self.assert_close(ours.velocities, theirs.velocities, 0)
            self.assert_close(ours.forces, theirs.forces, 0.1)


@unittest.skipUnless(shutil.which("gmx"), "needs gmx")
class EnergyTerms(ProgramTest):
    def first_frame(self, name: str) -> dict[str, float]:
        dump = self.call("gmx", "dump", "-e", name).split("Sum Energy\n")[1].split("\n\n")[0]
        rows = re.findall(r"^ *(\S.*?) +(-?\d\.\d{5}e\S+)", dump, re.MULTILINE)
        return {term: float(value) for term, value in rows}

    def run_both(self, *changes: str) -> tuple[dict[str, float], dict[str, float]]:
        lines = [*small_deck.SETTINGS.strip().splitlines(), "nsteps=0", *changes]
        options = dict(map(str.strip, line.split("=")) for line in lines)
        mdp = self.deck / "run.mdp"
        mdp.write_text("".join(f"{name} = {value}\n" for name, value in options.items()))
        files = ["-f", str(mdp), "-c", f"{self.deck}/conf.gro", "-p", f"{self.deck}/topol.top"]
        self.call("gmx", "grompp", *files, "-maxwarn", "9")
        # The modular simulator crashes when it is to print Nose-Hoover's chains.
        self.call("env", "GMX_DISABLE_MODULAR_SIMULATOR=1", "gmx", "mdrun", "-nt", "1")
        self.run_deck("md")
        return self.first_frame("md.edr"), self.first_frame("ener.edr")

    def test_gromacs_terms_come_first_in_its_order(self) -> None:
        chains = ["tcoupl=Nose-Hoover", "print-nose-hoover-chain-variables=yes"]
        shear = ["pcoupltype=anisotropic", "ref-p=1 1 1 1 0 0", "compressibility=" + "1e-5 " * 6]
        for changes in (
            ["tcoupl=no", "tc-grps=", "tau-t=", "ref-t="],
            ["tcoupl=no", "tc-grps=bea sol", "energygrps=sol"],
            ["pcoupl=C-rescale", *BAROSTAT, "DispCorr=EnerPres", "constraints=all-bonds"],
            [*chains, "pcoupl=Parrinello-Rahman", *BAROSTAT, *shear],
            [*chains, "integrator=md-vv", "nh-chain-length=2"],
            ["integrator=sd", "constraints=all-bonds", "constraint-algorithm=SHAKE"],
        ):
            ours, theirs = self.run_both(*changes)
            self.assertIn("Pres-ZZ", theirs)
            self.assertEqual(list(ours)[: len(theirs)], list(theirs), changes)

    def test_a_bond_that_a_site_holds_constant_is_a_connection(self) -> None:
        topology = self.deck / "topol.top"
        site = "[ virtual_sites3 ]\n12 11 10 9 2 0.5 -0.15\n[ system ]"
        text = topology.read_text().replace("C12 12 0", "C12 12 0 0")
        topology.write_text(text.replace("[ system ]", site))
        ours, theirs = self.run_both()
        self.assertIn("Connect Bonds", theirs)
        self.assertEqual(list(ours)[: len(theirs)], list(theirs))

    def test_a_minimisation_has_a_pressure_and_a_trr(self) -> None:
        steep = ["integrator=steep", "nstxout=0", "nstvout=0", "nstfout=0", "gen-vel=no"]
        ours, theirs = self.run_both(*steep, "DispCorr=EnerPres", "constraints=all-bonds")
        self.assertEqual(list(ours), list(theirs))
        for term in ("Pres. DC", "Pressure", "Vir-XY"):
            self.assertAlmostEqual(ours[term] / theirs[term], 1, delta=0.01, msg=term)
        self.assertRegex(self.call("gmx", "check", "-f", "md.trr"), r"Coords +1\b")


class Resuming(ProgramTest):
    def test_a_split_run_equals_a_whole_run(self) -> None:
        for integrator, thermostat, barostat in (
            ("md", "no", "no"),
            ("md", "v-rescale", "C-rescale"),
            ("md", "Berendsen", "Berendsen"),
            ("md", "Nose-Hoover", "Parrinello-Rahman"),
            ("md-vv", "Nose-Hoover", "no"),
            ("md-vv", "v-rescale", "C-rescale"),
            ("sd", "no", "Parrinello-Rahman"),
        ):
            name = f"{integrator}-{thermostat}-{barostat}"
            options = ["--deterministic", "--resume", *overrides(*BAROSTAT)]
            options += overrides(f"integrator={integrator}", f"tcoupl={thermostat}")
            options += overrides(f"pcoupl={barostat}", "print-nose-hoover-chain-variables=yes")
            self.run_deck(name, *options)
            for steps in ("6", "15", "23", "40"):
                self.run_deck(f"split-{name}", "--steps", steps, *options)
            self.assert_same_files(name, f"split-{name}")

    def test_kills_lose_nothing(self) -> None:
        h5md = ["--h5md"] if importlib.util.find_spec("h5py") else []
        run = [TESSERA, "run", str(self.deck), "--steps", "3000", *REFERENCE, *h5md]
        self.call(sys.executable, str(SCRIPTS / "kill-and-resume"), "--kills", "6", "--", *run)

    def test_a_signal_stops_at_a_checkpoint(self) -> None:
        command = self.run_command("md", "--steps", "-1")
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not (self.folder / "md.json").exists():
                    time.sleep(0.01)
                self.assertIn("another run is writing", self.run_deck("md", status=2))
                os.kill(process.pid, signal.SIGTERM)
                self.assertEqual(process.wait(60), 0)
            finally:
                process.kill()
        self.assertFalse(self.summary("md")["finished"])
        self.run_deck("md", "--resume", "--steps", str(self.summary("md")["steps"] + 5))
        self.assertTrue(self.summary("md")["finished"])


class Commands(ProgramTest):
    def move_atom(self, atom: int, position: str) -> None:
        lines = (self.deck / "conf.gro").read_text().splitlines()
        lines[atom + 1] = lines[atom + 1][:20] + position
        (self.deck / "conf.gro").write_text("\n".join(lines) + "\n")

    def test_a_clash_blows_up_until_it_is_minimised(self) -> None:
        self.move_atom(12, "   1.500   0.030   0.000")
        message = self.run_deck("md", status=1)
        for part in ("blew up", "LJ (SR)", "atom 12 (C12 of BEA 2)", "Minimise it first"):
            self.assertIn(part, message)

        report = self.run_deck("em", *overrides("integrator=steep", "emtol=500", "nsteps=2000"))
        self.assertRegex(report, r"converged to emtol = 500[^$]*Largest force: .* on atom")
        result = self.summary("em")
        self.assertLess(result["minimisation"]["largest_force"], 500)
        lowest = result["statistics"]["Potential"]["min"]
        self.assertEqual(result["minimisation"]["potential"], lowest)
        self.run_deck("md", "-t", "em.checkpoint.h5")

    def test_a_minimiser_fails_only_without_a_finite_energy(self) -> None:
        steep = overrides("integrator=steep", "nsteps=3")
        self.assertIn("did not reach", self.run_deck("short", *steep))
        topology = self.deck / "topol.top"
        topology.write_text(topology.read_text().replace("3 4 1 0.15", "3 4 1 1e160"))
        self.assertRegex(self.run_deck("em", *steep, status=1), "not finite[^$]*Bond.*atom 3")
        self.assertFalse((self.folder / "em.gro").exists())

    def test_only_a_minimiser_starts_from_parted_exclusions(self) -> None:
        structure = self.deck / "conf.gro"
        lines = structure.read_text().splitlines()
        row = 2 + small_deck.BEADS + 1  # the first water's first hydrogen
        lines[row] = f"{lines[row][:20]}{float(lines[row][20:28]) + 1:8.3f}{lines[row][28:]}"
        structure.write_text("\n".join(lines) + "\n")
        mesh = overrides("coulombtype=PME")
        steep = [*mesh, *overrides("integrator=steep")]
        self.assertRegex(self.run_deck("md", *mesh, status=2), r"14 \(HW1\).* are excluded")
        self.call(TESSERA, "check", str(self.deck), *steep, "--maxwarn", "5")
        refusal = self.call(TESSERA, "energy", str(self.deck), *steep, *REFERENCE, status=2)
        self.assertIn("the energy would be wrong", refusal)

    def test_an_energy_that_is_not_finite_ends_a_run_whose_forces_are(self) -> None:
        topology = self.deck / "topol.top"
        constants = "[ dihedrals ]\n1 2 3 4 3 1e308 0 0 0 0 0\n2 3 4 5 3 1e308 0 0 0 0 0\n"
        topology.write_text(topology.read_text().replace("[ system ]", constants + "[ system ]"))
        for backend in ("reference", "auto"):
            message = self.run_deck(backend, "--backend", backend, "--steps", "0", status=1)
            self.assertRegex(message, "blew up at step 0.*not finite")
            self.assertTrue((self.folder / f"{backend}.last-good.gro").exists())
            self.assertFalse((self.folder / f"{backend}.gro").exists())

    def test_a_large_drift_is_told(self) -> None:
        plain = overrides("tcoupl=no", "nsteps=300")
        self.assertNotIn("drifts by", self.run_deck("sound", *plain))
        jumps = overrides("coulombtype=cut-off", "coulomb-modifier=none", "epsilon-r=0.3")
        self.assertIn("warning: the conserved energy drifts", self.run_deck("md", *plain, *jumps))
        self.assertIn("drifts by", (self.folder / "md.log").read_text())

    def test_energy_groups_add_up(self) -> None:
        self.run_deck("md", *overrides("energygrps=BEA SOL"))
        statistics = self.summary("md")["statistics"]
        for short, total in (("LJ-SR", "LJ (SR)"), ("Coul-SR", "Coulomb (SR)")):
            pairs = [statistics[f"{short}:{pair}"] for pair in ("BEA-BEA", "BEA-SOL", "SOL-SOL")]
            self.assertAlmostEqual(sum(pair["mean"] for pair in pairs), statistics[total]["mean"])
        self.assertEqual(statistics["Coul-SR:BEA-SOL"]["max"], 0)

    def test_minimd_prints_its_table(self) -> None:
        fields = ["lj", "none", "lj", "1 1", "4 4 4", "25", "0.005", "1.44", "0.8442", "20"]
        melt = self.folder / "in.lj"
        melt.write_text("\n".join(["A melt", "", *fields, "2.5 0.3", "10", ""]))
        command = [TESSERA, "run", str(melt), "-o", "melt", *REFERENCE]
        table = subprocess.run(command, cwd=self.folder, text=True, capture_output=True, check=True)
        heading, *rows = (line.split() for line in table.stdout.splitlines())
        self.assertEqual(heading, ["#", "Timestep", "T", "U", "P", "Time"])
        self.assertEqual([row[0] for row in rows], ["0", "10", "20", "25"])
        # The standard melt of 32,000 atoms has P = -5.0197; 256 atoms have a little less motion.
        pressure = -5.0197 - 0.8442 * 1.44 * (1 / 256 - 1 / 32000)
        self.assertAlmostEqual(float(rows[0][1]), 1.44, 5)
        self.assertAlmostEqual(float(rows[0][2]), -6.773368, 5)
        self.assertAlmostEqual(float(rows[0][3]), pressure, 3)

    def test_a_full_disk_is_a_clear_failure(self) -> None:
        small_disk = ["sh", "-c", 'ulimit -f 300; exec "$@"', "sh"]
        command = self.run_command("md", "--h5md", "--steps", "400", "--resume")
        message = self.call(*small_disk, *command, "--checkpoint-every", "0", status=1)
        self.assertRegex(message, r"error: cannot write md\.h5md: File too large\n$")
        self.assertIn("Resuming at step", self.call(*command))

    def test_compare_and_plot(self) -> None:
        table = self.call(TESSERA, "compare", str(self.deck), *REFERENCE, *REFERENCE)
        self.assertRegex(table, r"Bond[^$]*Vir-ZZ[^$]*After 20 steps[^$]*The backends agree")
        self.call(TESSERA, "compare", str(self.deck), *REFERENCE, status=2)
        self.call(TESSERA, "plot", "md", status=2)
        self.run_deck("md")
        self.call(TESSERA, "plot", "md")
        self.assertIn("<polyline", (self.folder / "md.html").read_text())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
