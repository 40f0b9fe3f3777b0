"""Pulling with the built program. Usage: runs_test.py TESSERA [TEST...]"""

import filecmp
import re
import shutil
import sys
import unittest

from program_test import REFERENCE, TESSERA, TWO_RANKS, ProgramTest, overrides
from small_deck import BOX

DEVICE = ["--backend", "opencl"]
FILES = ("_pullx.xvg", "_pullf.xvg")

# The chain crosses a face of the box between its beads 7 and 8.
GROUPS = {
    "A": [1, 2, 3],
    "B": [6, 7, 8],
    "C": [13, 14, 15],
    "D": [61],
    "Slab": [atom for atom in range(13, 205) if (atom - 13) // 3 % 4 == 0],
}
COORDINATES = [
    # GROMACS 2022.5 finds no value for this cylinder if it comes later.
    "geometry=cylinder groups=5,2 vec=0,0,1 dim=N,N,Y init=-0.1 rate=0.5 k=700",
    "geometry=direction groups=0,3 origin=0.1,0.2,0.4 vec=1,-2,2 start=yes init=0.1 k=500",
    "geometry=direction-periodic groups=1,4 vec=1,0,0 dim=Y,N,N init=1.6 rate=-1 k=300",
    "geometry=dihedral groups=1,2,2,3,3,4 init=177.9 rate=100 k=40",
    "geometry=distance groups=1,2 init=0.5 rate=0.4 k=900",
    "geometry=angle groups=2,1,2,3 init=100 rate=50 k=80",
    "geometry=angle-axis groups=2,3 vec=0,1,1 start=yes init=20 k=60",
    # GROMACS 2022.5 gives this one a force of any angle that comes later.
    "geometry=direction-relative groups=1,2,3,4 init=0.4 k=400",
    "type=constant-force groups=3,4 k=150",
    "type=flat-bottom groups=1,2 dim=Y,Y,N start=yes rate=-0.2 init=0.004 k=800",
    "type=flat-bottom-high groups=2,3 start=yes rate=0.5 init=-0.01 k=800",
    "geometry=transformation expression=-x5^2+0.5*x9*cos(x6)+max(x2,x8) init=0.9 k=100",
    "geometry=transformation expression=x12>5?0:exp(x12)/sqrt(x5) type=constant-force k=30",
]
OPTIONS = """
pull = yes
pull-nstxout = 1
pull-nstfout = 2
pull-print-com = yes
pull-print-ref-value = yes
pull-print-components = yes
pull-cylinder-r = 0.9
pull-pbc-ref-prev-step-com = yes
pull-group2-weights = 1 2 0.5
pull-group5-pbcatom = 73
"""
AVERAGES = ["pull-nstxout=4", "pull-nstfout=7", "pull-xout-average=yes", "pull-fout-average=yes"]


# They share groups, and D is a part of a rigid water.
CONSTRAINTS = [
    "type=constraint groups=1,2 start=yes rate=0.4",
    "type=constraint groups=2,3 dim=Y,N,Y start=yes",
    "type=constraint geometry=direction groups=0,3 origin=0.1,0.2,0.4 vec=1,2,-2 start=yes rate=-1",
    "type=constraint geometry=direction-periodic groups=1,4 vec=1,0,0 dim=Y,N,N start=yes rate=-1",
    "groups=3,4 start=yes init=0.1 k=500",
]
FROM_REST = ["pull-constr-tol=1e-12", "continuation=yes", "gen-vel=no", "comm-mode=none"]


class PullTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.mdp = self.deck / "run.mdp"
        # The waters start exactly 0.6 nm apart.
        self.usual = self.mdp.read_text().replace("= 0.6\n", "= 0.65\n")
        self.pull(COORDINATES)

    def pull(self, coordinates: list[str], options: str = OPTIONS) -> None:
        groups = {**GROUPS, "System": range(1, 205), "BEA": range(1, 13), "SOL": range(13, 205)}
        index = [f"[ {name} ]\n{' '.join(map(str, atoms))}\n" for name, atoms in groups.items()]
        (self.deck / "index.ndx").write_text("".join(index))
        lines = [options, f"pull-ngroups = {len(GROUPS)}", f"pull-ncoords = {len(coordinates)}"]
        lines += [f"pull-group{number}-name = {name}" for number, name in enumerate(GROUPS, 1)]
        for number, coordinate in enumerate(coordinates, 1):
            for option in coordinate.split():
                spaced = option if option.startswith("expression") else option.replace(",", " ")
                lines.append(f"pull-coord{number}-{spaced}")
        self.mdp.write_text(self.usual + "\n".join(lines) + "\n")

    def assert_near(
        self, ours: list[float], theirs: list[float], limit: float, what: str, noise: float = 0
    ) -> None:
        self.assertTrue(theirs, what)
        for place, (got, want) in enumerate(zip(ours, theirs, strict=True)):
            self.assertLess(
                abs(got - want), noise + limit * (1 + abs(want)), (what, place, got, want)
            )

    def table(self, name: str) -> tuple[list[str], list[list[float]]]:
        lines = (self.folder / name).read_text().splitlines()
        legends = re.findall(r'^@ s\d+ legend "(.*)"', "\n".join(lines), re.M)
        return legends, [list(map(float, line.split())) for line in lines if line[0] not in "#@"]


@unittest.skipUnless(shutil.which("gmx_d"), "needs gmx_d")
class AsGromacs(PullTest):
    def run_gromacs(self, *settings: str) -> None:
        added = ["nsteps=20", "tcoupl=no", "nstcalcenergy=1", "nstenergy=1", *settings]
        changed = {setting.split("=")[0] for setting in added}
        kept = [x for x in self.mdp.read_text().splitlines() if x.split(" =")[0] not in changed]
        self.mdp.write_text("\n".join(kept + added) + "\n")
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro", "-n": "index.ndx"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call("gmx_d", "grompp", *named, "-maxwarn", "99")
        self.call("gmx_d", "mdrun", "-nt", "1", "-s", "topol.tpr", "-deffnm", "theirs")

    def energies(self, prefix: str) -> list[list[float]]:
        terms = "COM-Pull-En.\nTemperature\nPressure\nVir-XX\nVir-XY\nVir-YX\nVir-ZZ\n\n"
        self.call("gmx_d", "energy", "-f", f"{prefix}.edr", "-o", "terms.xvg", answers=terms)
        return self.table("terms.xvg")[1]

    def last_positions(self, prefix: str) -> list[list[float]]:
        dump = self.call("gmx_d", "dump", "-f", f"{prefix}.trr").rsplit("frame", 1)[1]
        rows = re.findall(r" x\[ *\d+\]=\{(.*)\}", dump)
        return [list(map(float, row.split(","))) for row in rows]

    def compare(self, limit: float, *command: str, force_noise: float = 0) -> None:
        """A constraint's force is a difference of positions, with the noise of their rounding."""
        self.call(*command, "-s", "topol.tpr", "-o", "ours")
        for suffix in FILES:
            (legends, ours), (wanted, theirs) = (self.table(x + suffix) for x in ("ours", "theirs"))
            for got, want in zip(ours, theirs, strict=True):
                scale, noise = (30, force_noise) if "f" in suffix else (1, 0)
                self.assert_near(got, want, limit * scale, suffix, noise)
            # GROMACS has no legends for a transformation's columns of zeros.
            self.assertEqual([x for x in legends if not re.match(r"1[23] [dg]", x)], wanted)
        for got, want in zip(self.energies("ours"), self.energies("theirs"), strict=True):
            self.assert_near(got, want, 100 * limit, "energies", force_noise)
        ends = [self.last_positions(prefix) for prefix in ("ours", "theirs")]
        self.assertEqual(len(ends[0]), 204)
        for got, want in zip(*ends, strict=True):
            gap = [x - y for x, y in zip(got, want, strict=True)]
            for axis in (2, 1, 0):
                images = round(gap[axis] / BOX[axis][axis])
                gap = [x - images * y for x, y in zip(gap, BOX[axis], strict=True)]
            self.assert_near(gap, [0, 0, 0], limit, "positions")

    def test_every_type_and_geometry(self) -> None:
        self.run_gromacs("tinit=0.01")
        self.compare(2e-5, TESSERA, "run", *REFERENCE)
        self.compare(1e-4, TESSERA, "run", *DEVICE, "--deterministic")

    def test_averages_with_velocity_verlet(self) -> None:
        self.run_gromacs("integrator=md-vv", *AVERAGES)
        self.compare(2e-5, TESSERA, "run", *REFERENCE)

    def test_constraints(self) -> None:
        self.pull(CONSTRAINTS)
        self.run_gromacs(*FROM_REST)
        self.compare(2e-5, TESSERA, "run", *REFERENCE)
        self.compare(1e-4, TESSERA, "run", *DEVICE, "--deterministic", force_noise=10)

    def test_a_constraint_answers_friction(self) -> None:
        self.pull(CONSTRAINTS)
        friction = ["integrator=sd", "ref-t=0 0", "tau-t=0.05 0.05"]
        self.run_gromacs(*friction, *FROM_REST)
        self.call(TESSERA, "run", *REFERENCE, "-s", "topol.tpr", "-o", "ours")
        # The friction is 170 kJ/mol/nm or more. GROMACS answers half of it a step late.
        ours, theirs = (self.table(x + FILES[1])[1][-1] for x in ("ours", "theirs"))
        self.assert_near(ours, theirs, 0.02, "forces", noise=5)

    def test_a_constraint_moves_the_start(self) -> None:
        for integrator in ("md", "md-vv"):
            self.pull([CONSTRAINTS[0] + " init=0.02", CONSTRAINTS[-1]])
            self.run_gromacs(f"integrator={integrator}")
            self.compare(2e-5, TESSERA, "run", *REFERENCE)

    def test_a_frozen_atom_holds_its_group(self) -> None:
        self.pull([CONSTRAINTS[0], CONSTRAINTS[-1]])
        with (self.deck / "index.ndx").open("a") as index:
            index.write("[ Held ]\n2\n")
        self.run_gromacs(
            "freezegrps=Held", "freezedim=Y N N", "continuation=yes", "gen-vel=no", "comm-mode=none"
        )
        self.compare(2e-5, TESSERA, "run", *REFERENCE)

    def test_force_constants_follow_lambda(self) -> None:
        self.pull([x + " kB=70" for x in (COORDINATES[4], COORDINATES[5], COORDINATES[8])])
        states = ["restraint-lambdas=0 0.3 1", "init-lambda-state=1", "calc-lambda-neighbors=-1"]
        self.run_gromacs("free-energy=yes", "nstdhdl=1", *states)
        for limit, backend in ((2e-5, REFERENCE), (1e-4, [*DEVICE, "--deterministic"])):
            self.compare(limit, TESSERA, "run", *backend)
            ours, theirs = self.table("ours.xvg")[1], self.table("theirs.xvg")[1]
            for got, want in zip(ours, theirs, strict=True):
                self.assert_near(got, want, limit, "dH/dl and foreign energies")

    # GROMACS's forces on such a group are not those of its energy, so nothing pulls here.
    def test_cosine_weighting(self) -> None:
        options = OPTIONS.replace("pbcatom = 73", "pbcatom = -1")
        self.pull(["groups=5,1 dim=N,N,Y init=0.1 k=0", CONSTRAINTS[-1]], options)
        self.run_gromacs()
        self.compare(2e-5, TESSERA, "run", *REFERENCE)

    def test_starts_as_grompp_does(self) -> None:
        self.run_gromacs("gen-vel=no")
        self.run_deck("ours")
        ours, theirs = (self.table(x + FILES[1])[1][0] for x in ("ours", "theirs"))
        self.assert_near(ours, theirs, 1e-3, "forces")


class Resuming(PullTest):
    def check_resume(self, launcher: list[str], backend: list[str]) -> None:
        options = [*backend, "--deterministic", "--resume", *overrides(*AVERAGES)]
        self.call(*launcher, *self.run_command("whole", *options))
        for steps in ("23", "40"):
            self.call(*launcher, *self.run_command("parts", *options, "--steps", steps))
        self.assert_same_files("whole", "parts")
        for suffix in FILES:
            paths = [self.folder / (prefix + suffix) for prefix in ("whole", "parts")]
            self.assertTrue(filecmp.cmp(paths[0], paths[1], shallow=False), suffix)
        self.assertEqual(len(self.table("parts_pullx.xvg")[1]), 11)

    def test_on_the_reference(self) -> None:
        self.check_resume([], REFERENCE)
        changed = overrides(*AVERAGES, "pull-coord5-k=1", "nsteps=50")
        told = self.run_deck("parts", "--deterministic", "--resume", *changed, status=2)
        self.assertIn("pull-coord5-k was '900'", told)

    def test_on_a_device(self) -> None:
        self.check_resume([], DEVICE)

    def test_two_ranks_resume_and_agree_with_the_reference(self) -> None:
        self.check_resume(TWO_RANKS, DEVICE)
        self.run_deck("host", *overrides(*AVERAGES))
        ours, theirs = (self.table(x + FILES[0])[1] for x in ("whole", "host"))
        for got, want in zip(ours, theirs, strict=True):
            self.assert_near(got, want, 1e-4, "values")

    def test_constraints_hold_with_friction_on_two_ranks(self) -> None:
        self.pull([CONSTRAINTS[0], CONSTRAINTS[2], "type=constraint groups=2,3 start=yes"])
        langevin = overrides("integrator=sd", "tcoupl=no", "tau-t=0.05 0.05")
        self.call(*TWO_RANKS, *self.run_command("ranks", *DEVICE, "--deterministic", *langevin))
        self.run_deck("host", *langevin)
        legends, rows = self.table("ranks_pullx.xvg")
        for number in "123":
            values, references = (
                [row[1 + legends.index(x)] for row in rows] for x in (number, number + " ref")
            )
            self.assert_near(values[1:], references[:-1], 1e-5, "values")
        ours, theirs = (self.table(x + FILES[1])[1] for x in ("ranks", "host"))
        for got, want in zip(ours, theirs, strict=True):
            self.assertLess(max(abs(x - y) for x, y in zip(got, want, strict=True)), 10)

    def test_a_long_run_has_each_step_once(self) -> None:
        quiet = [f"nst{kind}=0" for kind in ("xout", "vout", "fout", "xout-compressed")]
        settings = overrides("nsteps=2200", "dt=0.00005", *quiet)
        self.run_deck("md", *DEVICE, "--deterministic", *settings)
        legends, rows = self.table("md_pullx.xvg")
        references = [row[1 + legends.index("5 ref")] for row in rows]
        self.assert_near(references, [0.5 + 2e-5 * step for step in range(2201)], 1e-6, "steps")

    def test_a_spring_that_tears_its_group_is_named(self) -> None:
        self.pull(["geometry=direction-periodic groups=1,4 vec=1,0,0 dim=Y,N,N init=1.6 k=1e9"])
        self.assertIn("a pull coordinate is far from its reference", self.run_deck("md", status=1))

    def test_a_run_stops_where_a_coordinate_leaves_its_range(self) -> None:
        for backend in (REFERENCE, DEVICE):
            options = [*backend, "--deterministic", *overrides("pull-coord5-rate=-26.5")]
            told = self.run_deck("md", *options, status=1)
            self.assertIn("at step 10 the reference of pull coordinate 5 is a negative", told)
            self.assertEqual(len(self.table("md_pullx.xvg")[1]), 10)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
