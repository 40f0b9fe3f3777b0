"""Runs `tessera mdrun` beside GROMACS's tools. Usage: mdrun_test.py TESSERA [TEST...]"""

import filecmp
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import small_deck
import small_membrane

TESSERA = str(Path(sys.argv[1]).resolve())
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PRESSURE = "tau-p=2 ref-p=1 compressibility=4.5e-5 nstpcouple=5"
NOSE_HOOVER = f"tcoupl=nose-hoover pcoupl=parrinello-rahman {PRESSURE}"


@unittest.skipUnless(shutil.which("gmx"), "needs gmx")
class MdrunTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "deck"
        small_deck.write(self.folder)

    def call(self, *command, status=0, answers=""):
        result = subprocess.run(
            command, cwd=self.folder, input=answers, text=True, capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, (result.stdout + result.stderr)[-3000:])
        return result.stdout + result.stderr

    def gmx(self, line, **options):
        return self.call("gmx", *shlex.split(line), **options)

    def mdrun(self, line, status=0):
        return self.call(TESSERA, "mdrun", "--backend", "reference", *line.split(), status=status)

    def grompp(self, name, changes="", options=""):
        lines = small_deck.SETTINGS.strip().splitlines() + changes.split()
        settings = dict(map(str.strip, line.split("=")) for line in lines)
        mdp = "".join(f"{key} = {value.replace(',', ' ')}\n" for key, value in settings.items())
        (self.folder / f"{name}.mdp").write_text(mdp)
        self.gmx(f"grompp -f {name}.mdp -o {name}.tpr -maxwarn 5 {options}")

    def text(self, name):
        return (self.folder / name).read_text()

    def exist(self, names):
        return [name for name in names.split() if (self.folder / name).exists()]

    def energies(self, name):
        """The terms of each frame, by its step."""
        frames = {}
        for frame in re.split(r"\n +time: ", self.gmx(f"dump -e {name}"))[1:]:
            step = int(re.search(r"step: +(\d+)", frame)[1])
            self.assertNotIn(step, frames)
            terms = re.findall(r"^ *(\S.*?) +(-?\d\.\d+e[-+]\d+)", frame, re.M)
            frames[step] = {term: float(value) for term, value in terms}
        return frames

    def assert_no_jump(self, before, after, terms=("Conserved En.",)):
        limits = {"Potential": 0.05, "Temperature": 0.05, "Box-X": 2e-5, "Box-Z": 2e-5}
        for term, limit in (limits | dict.fromkeys(terms, 0.1)).items():
            if term in ("Potential", "Temperature") or (term in before and term in after):
                self.assertAlmostEqual(before[term], after[term], delta=limit, msg=term)

    def assert_same_files(self, first, second, suffixes=".xtc .trr .edr .gro"):
        for suffix in suffixes.split():
            paths = [self.folder / (prefix + suffix) for prefix in (first, second)]
            self.assertTrue(filecmp.cmp(*paths, shallow=False), second + suffix)


class Flags(MdrunTest):
    def setUp(self):
        super().setUp()
        self.grompp("topol", "nsteps=20")

    def test_files_have_the_names_of_gromacs(self):
        self.mdrun("")
        defaults = "traj.trr traj_comp.xtc confout.gro ener.edr md.log state.cpt"
        self.assertEqual(self.exist(defaults), defaults.split())
        self.mdrun("-deffnm run.1 -s topol -x small -e terms.edr -cpo saved.v2 -cpnum -noconfout")
        named = "run.1.trr run.1.log small.xtc terms.edr saved.v2.cpt saved.v2_step20.cpt"
        self.assertEqual(self.exist(named + " run.1.gro run.1.xtc"), named.split())
        self.assertIn("no .tng format", self.mdrun("-x md.tng", status=2))
        self.assertIn("no such folder", self.mdrun("-c nowhere/out.gro", status=2))

    def test_final_structure_in_each_format(self):
        def numbers(name):
            self.gmx(f"editconf -f {name} -o copy.gro")
            lines = self.text("copy.gro").splitlines()
            places = [float(line[at : at + 8]) for line in lines[2:-1] for at in (20, 28, 36)]
            return [line[:20] for line in lines[2:-1]], places + [*map(float, lines[-1].split())]

        self.mdrun("-c out")
        names, expected = numbers("out.gro")
        for name in ("out.pdb", "out.g96"):
            self.mdrun(f"-c {name}")
            found_names, found = numbers(name)
            self.assertEqual(found_names, names)
            self.assertLess(max(abs(a - b) for a, b in zip(found, expected, strict=True)), 0.0011)

    def test_every_flag_of_gromacs_is_known(self):
        flags = re.findall(r"^ -(\[no\])?(\w+) ", self.gmx("mdrun -h -hidden"), re.M)
        self.assertGreater(len(flags), 70)
        known = set(
            re.findall(r"mdrun:\*:-\*\) words='(.*)'", self.call(TESSERA, "manual", "bash"))[
                0
            ].split()
        )
        expected = {f"-{name}" for _, name in flags} | {f"-no{name}" for no, name in flags if no}
        self.assertEqual(expected - known, set())

    def test_hints_get_one_note_and_missing_methods_are_refused(self):
        said = self.mdrun("-pme gpu -dd 2 1 1 -notunepme -ntmpi 2 -npme 1 -replex 0 -v no -quiet")
        notes = [line for line in said.splitlines() if "left aside" in line]
        self.assertEqual(len(notes), 1)
        self.assertIn("-dd, -pme, -notunepme, -ntmpi, -npme", notes[0])
        for flag in ("-awh", "-tablep p.xvg", "-imdpull"):
            self.assertIn(f"{flag.split()[0]} asks for", self.mdrun(flag, status=2))
        for line, complaint in {
            "-deffnm": "needs a value",
            "-s a b": "takes one value",
            "-nsteps -3": "-2 or more",
            "-nsteps many": "whole number",
            "-nb tpu": "one of",
            "-gpu_id 0x": "takes numbers",
            "-v -nov": "given twice",
            "-fast": "no option -fast",
            "-cpi absent.cpt -append": "no absent.cpt",
        }.items():
            self.assertIn(complaint, self.mdrun(line, status=2))

    def test_the_log_has_the_lines_that_scripts_seek(self):
        self.mdrun("-resethway")
        self.assertEqual(json.loads(self.text("md.json"))["loop_steps"], 10)
        speed, finished = self.text("md.log").strip().splitlines()[-2:]
        self.assertRegex(speed, r"^Performance: [ \d.]{12} [ \d.]{12}$")
        self.assertAlmostEqual(float(speed.split()[2]), 24 / float(speed.split()[1]), delta=0.01)
        self.assertRegex(finished, "^Finished mdrun on rank 0 ")
        self.grompp("em", "integrator=cg nsteps=3 emtol=0.01 gen-vel=no")
        self.mdrun("-deffnm em")
        self.assertRegex(
            self.text("em.log"),
            r"Conjugate Gradients did not converge to Fmax < 0.01 in 3 steps.\n"
            r"Potential Energy  = .*\nMaximum force     = .* on atom \d+\nNorm of force     = ",
        )

    def test_rerun(self):
        self.mdrun("")
        self.mdrun("-rerun traj -e again -o forces -g again")
        first, again = self.energies("ener.edr"), self.energies("again.edr")
        self.assertEqual(list(again), [0, 10, 20])
        self.assertAlmostEqual(again[20]["Potential"], first[20]["Potential"], delta=0.01)
        self.assertIn("Finished mdrun", self.text("again.log"))

    def test_other_subcommands_answer_the_flags_of_gromacs(self):
        run = [TESSERA, "run", "-s", "topol.tpr", "--backend", "reference"]
        for flag, answer in {
            "-reprod": "--deterministic",
            "-nsteps": "--steps",
            "-cpi": "--resume",
            "-maxwarn": "--maxwarn",
            "-ntomp": "none like it",
        }.items():
            self.assertIn(answer, self.call(*run, "-o", "md", flag, status=2))
        self.assertIn("none like it", self.call(TESSERA, "check", ".", "-reprod", status=2))
        self.call(*run, "-omd", "--steps", "0")
        self.assertEqual(self.exist("md.gro"), ["md.gro"])


class OwnCheckpoints(MdrunTest):
    def setUp(self):
        super().setUp()
        self.grompp("whole", NOSE_HOOVER)
        self.mdrun("-deffnm whole -reprod")

    def test_nothing_is_lost_in_pieces(self):
        self.gmx("convert-tpr -s whole.tpr -nsteps 13 -o md.tpr")
        self.mdrun("-deffnm md -reprod -cpi")
        self.assertIn("complete already", self.mdrun("-deffnm md -reprod -cpi"))
        self.mdrun("-deffnm md -reprod -cpi -nsteps 12")
        self.assertEqual(max(self.energies("md.edr")), 25)
        self.gmx("convert-tpr -s md.tpr -extend 0.054 -o longer.tpr")
        shutil.move(self.folder / "md.cpt", self.folder / "copy.cpt")
        self.mdrun("-deffnm md -reprod -s longer -cpi copy")
        self.assert_same_files("whole", "md")

    def test_parts(self):
        self.mdrun("-s whole -deffnm md -reprod -nsteps 20 -noappend")
        self.mdrun("-s whole -deffnm md -reprod -cpi -noappend")
        self.assert_same_files("whole", "md.part0002", ".gro")
        whole = self.energies("whole.edr")
        self.assertEqual(self.energies("md.part0002.edr"), {at: whole[at] for at in (20, 30, 40)})
        self.assertEqual(max(self.energies("md.part0001.edr")), 20)

    def test_a_changed_run_goes_on_only_in_new_files(self):
        self.grompp("other", NOSE_HOOVER + " nsteps=50 nstenergy=2")
        self.assertIn("give -noappend", self.mdrun("-s other -deffnm whole -cpi", status=2))
        self.assertIn("nstenergy was", self.mdrun("-s other -deffnm whole -cpi -noappend"))
        self.assert_no_jump(self.energies("whole.edr")[40], self.energies("whole.part0002.edr")[40])
        self.grompp("plain", "nsteps=60")
        refusal = self.mdrun("-s plain -deffnm whole -cpi -noappend", status=2)
        self.assertIn("another thermostat", refusal)

    def test_a_damaged_checkpoint_gives_way_to_the_one_before(self):
        self.mdrun("-s whole -deffnm md -reprod -nsteps 10")
        self.mdrun("-s whole -deffnm md -reprod -nsteps 10 -cpi")
        saved = self.folder / "md.cpt"
        image = saved.read_bytes()
        saved.write_bytes(image[: image.index(b"Tessera checkpoint")])
        self.assertIn("going back to md_prev.cpt", self.mdrun("-s whole -deffnm md -reprod -cpi"))
        self.assert_same_files("whole", "md")

    def test_kills(self):
        self.grompp("long", NOSE_HOOVER + " nsteps=600")
        run = [TESSERA, "mdrun", "-s", "long.tpr", "--backend", "reference"]
        self.call(sys.executable, str(ROOT / "scripts/kill-and-resume"), "--kills", "3", "--", *run)


class WithGromacs(MdrunTest):
    METHODS = (
        "tcoupl=no",
        # The two book a coupling's work on different sides of it, so none is next to a handover.
        f"pcoupl=c-rescale {PRESSURE} nstpcouple=7",
        NOSE_HOOVER,
        f"tcoupl=berendsen pcoupl=parrinello-rahman {PRESSURE}",
    )

    def test_a_run_of_gromacs_goes_on_in_its_files(self):
        for changes in self.METHODS:
            with self.subTest(changes):
                self.grompp("md", changes)
                self.gmx("mdrun -deffnm md -nt 1")
                theirs = self.energies("md.edr")
                self.mdrun("-deffnm md -cpi -nsteps 20")
                ours = self.energies("md.edr")
                self.assertEqual(list(ours), list(range(0, 61, 10)))
                self.assertEqual(ours[30], theirs[30])
                self.assertEqual(list(ours[40]), list(theirs[40]))
                terms = ("Conserved En.", "Box-Vel-XX")
                self.assert_no_jump(theirs[40], ours[40], terms)
                for name in ("md.xtc", "md.trr"):
                    self.assertRegex(self.gmx(f"check -f {name}"), r"Step +7 +0.02\n")

    def test_gromacs_goes_on_from_ours(self):
        for changes in self.METHODS:
            with self.subTest(changes):
                self.grompp("md", changes)
                self.mdrun("-deffnm md -nsteps 20")
                self.assertIn("give -noappend", self.gmx("mdrun -deffnm md -nt 1 -cpi", status=1))
                self.gmx("mdrun -deffnm md -nt 1 -cpi -noappend")
                theirs = self.energies("md.part0002.edr")
                self.assert_no_jump(self.energies("md.edr")[20], theirs[20])

    def test_pulled_groups_keep_their_centres(self):
        self.grompp(
            "md",
            "pull=yes pull-ngroups=2 pull-group1-name=BEA pull-group2-name=SOL "
            "pull-group1-pbcatom=6 pull-group2-pbcatom=13 pull-pbc-ref-prev-step-com=yes "
            "pull-ncoords=1 pull-coord1-k=100 pull-coord1-groups=1,2 "
            "pull-coord1-geometry=direction-periodic "
            "pull-coord1-vec=1,0,0 pull-nstxout=10 pull-nstfout=10 pull-xout-average=yes",
        )
        self.gmx("mdrun -deffnm md -nt 1 -nsteps 20")
        self.assertIn("cannot append to md_pullx.xvg", self.mdrun("-deffnm md -cpi", status=2))
        self.mdrun("-deffnm md -cpi -noappend -nsteps 10 -pf forces")
        self.gmx("mdrun -deffnm md -nt 1 -cpi -noappend")
        first, ours, last = (
            self.energies(f"md{part}.edr") for part in ("", ".part0002", ".part0003")
        )
        self.assertGreater(ours[20]["COM Pull En."], 0.1)
        self.assert_no_jump(first[20], ours[20], ("COM Pull En.",))
        self.assert_no_jump(ours[30], last[30], ("COM Pull En.",))
        named = "md.part0002_pullx.xvg md.part0003_pullx.xvg forces.part0002.xvg"
        self.assertEqual(self.exist(named), named.split())

    def test_velocity_verlet_and_double_precision(self):
        self.grompp("md", f"integrator=md-vv tcoupl=nose-hoover pcoupl=c-rescale {PRESSURE}")
        self.call("gmx_d", "mdrun", "-deffnm", "md", "-nt", "1", "-nsteps", "22")
        self.assertIn("double precision", self.mdrun("-deffnm md -cpi", status=2))
        self.mdrun("-deffnm md -cpi -noappend -nsteps 0")
        self.assert_no_jump(self.energies("md.edr")[22], self.energies("md.part0002.edr")[22])

    def test_stages_both_ways(self):
        self.grompp("first", NOSE_HOOVER)
        self.mdrun("-deffnm first")
        self.assertRegex(self.gmx("check -f first.cpt"), r"Velocities +1")
        self.gmx("trjconv -f first.cpt -s first.tpr -o copy.gro", answers="0\n")
        self.assertEqual(
            self.text("copy.gro").splitlines()[1:], self.text("first.gro").splitlines()[1:]
        )
        self.grompp("second", NOSE_HOOVER + " gen-vel=no continuation=yes", "-t first.cpt")
        self.gmx("mdrun -deffnm second -nt 1")
        second = self.energies("second.edr")
        self.assert_no_jump(self.energies("first.edr")[40], second[0], ())
        run = "run -s second.tpr -t second.cpt -o third --steps 0 --backend reference"
        self.assertIn("thermostat's state too; the barostat's", self.call(TESSERA, *run.split()))
        self.assert_no_jump(second[40], self.energies("third.edr")[0], ())

    def test_foreign_outputs_and_damage_change_nothing(self):
        self.grompp("md", "integrator=md-vv")
        self.gmx("mdrun -deffnm md -nt 1 -nsteps 20")
        frames = self.folder / "md.xtc"
        frames.write_bytes(frames.read_bytes()[::-1])
        before = (self.folder / "md.edr").read_bytes()
        self.assertRegex(
            self.mdrun("-deffnm md -cpi", status=2), "md.xtc has been changed.*\n.*-noappend"
        )
        image = (self.folder / "md.cpt").read_bytes()
        chance = random.Random(1)
        for _ in range(20):
            at = 4 * chance.randrange(chance.choice((100, len(image) // 4)))
            for damaged in (image[:at], image[:at] + b"\x7f\xff\xff\xff" + image[at + 4 :]):
                (self.folder / "bad.cpt").write_bytes(damaged)
                self.assertIn("error: ", self.mdrun("-deffnm md -cpi bad", status=2))
        self.assertEqual((self.folder / "md.edr").read_bytes(), before)


class Workflows(MdrunTest):
    def run_script(self, name):
        """With one word changed. No driver is to be found, which spares compiling kernels."""
        script = (HERE / "workflows" / name).read_text()
        script = script.replace("gmx mdrun", f"{shlex.quote(TESSERA)} mdrun")
        os.mkdir(self.folder / "drivers")
        hidden = [f"OCL_ICD_VENDORS={self.folder}/drivers", "CUDA_VISIBLE_DEVICES="]
        self.call("env", *hidden, "bash", "-c", script)

    def rows(self, name):
        lines = self.text(name).splitlines()
        return [[*map(float, line.split())] for line in lines if line[0] not in "#@"]

    def test_protein(self):
        peptide = ROOT / "inputs/peptide/conf.gro"
        self.call(
            "gmx", "trjconv", "-f", peptide, "-s", peptide, "-o", "protein.pdb", answers="Protein\n"
        )
        self.run_script("protein.sh")
        self.assertIn("Tessera", self.text("md.log"))
        self.assertEqual([len(row) for row in self.rows("speed.txt")], [2])
        self.assertEqual(self.text("centred.gro").count("step="), 5)
        self.assertEqual([row[1] > 0 for row in self.rows("bonds.xvg")], [True] * 5)
        times, temperatures, densities = zip(*self.rows("energy.xvg"), strict=True)
        self.assertEqual(times, (0, 0.02, 0.04, 0.06, 0.08))
        self.assertTrue(all(200 < value < 400 for value in temperatures), temperatures)
        solvated = self.energies("nvt.edr")[0]["Density"]
        self.assertTrue(all(0 < abs(value / solvated - 1) < 0.03 for value in densities), densities)
        restrained = self.energies("npt.edr")[20]
        restrained["Potential"] -= restrained["Position Rest."]
        self.assert_no_jump(restrained, self.energies("md.edr")[0], ())

    def test_membrane(self):
        small_membrane.write(self.folder)
        self.run_script("membrane.sh")
        self.assertIn("Position Rest.", self.energies("step6.2_equilibration.edr")[20])
        parts = [self.energies(f"step7_{part}.edr") for part in (1, 2, 3)]
        self.assertNotEqual(parts[0][0]["Box-Z"], parts[2][20]["Box-Z"])
        self.assert_no_jump(parts[0][20], parts[1][0], ())
        self.assert_no_jump(parts[1][20], parts[2][0], ())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
