"""Runs ensembles, with exchange and without. Usage: ensemble_test.py TESSERA [TEST...]"""

import filecmp
import importlib.util
import json
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import small_deck

TESSERA = str(Path(sys.argv[1]).resolve())
ROOT = Path(__file__).resolve().parents[2]
BOLTZMANN = 0.00831446261815324
OUTPUTS = ("md.trr", "md.xtc", "md.edr", "md.gro")
PRESSURE = "pcoupl=c-rescale tau-p=2 compressibility=4.5e-5 nstpcouple=5"
PULL = (
    "pull=yes pull-ngroups=2 pull-ncoords=1 pull-group1-name=A pull-group2-name=B "
    "pull-coord1-groups=1,2 pull-coord1-k=500 pull-nstxout=10 pull-nstfout=10"
)


def mpirun(ranks):
    return ["timeout", "100", "mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]


class EnsembleTest(unittest.TestCase):
    backend = "reference"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        os.environ["OMPI_MCA_mpi_yield_when_idle"] = "1"

    def deck(self, name, changes=""):
        (self.folder / name).parent.mkdir(exist_ok=True)
        deck = small_deck.write(self.folder / name)
        lines = small_deck.SETTINGS.strip().splitlines() + changes.split()
        settings = dict(map(str.strip, line.split("=")) for line in lines)
        mdp = "".join(f"{key} = {value.replace(',', ' ')}\n" for key, value in settings.items())
        (deck / "run.mdp").write_text(mdp)
        if "pull=yes" in changes:
            groups = {"A": [1], "B": [5], "BEA": range(1, 13), "SOL": range(13, 205)}
            groups["System"] = range(1, 205)
            lists = (f"[ {key} ]\n{' '.join(map(str, atoms))}\n" for key, atoms in groups.items())
            (deck / "index.ndx").write_text("".join(lists))
        return name

    def ladder(self, parent, changes="", temperatures=(300, 315, 330)):
        return " ".join(
            self.deck(
                f"{parent}/{index}", f"ref-t={t},{t} ld-seed={index} gen-seed={index} {changes}"
            )
            for index, t in enumerate(temperatures)
        )

    def call(self, *command, status=0, cwd=".", **more):
        result = subprocess.run(
            command, cwd=self.folder / cwd, text=True, capture_output=True, check=False, **more
        )
        self.assertEqual(result.returncode, status, (result.stdout + result.stderr)[-3000:])
        return result.stdout + result.stderr

    def run_command(self, line):
        options = ["--backend", self.backend, "--no-self-check", "--maxwarn", "5"]
        return [TESSERA, "run", *options, *line.split()]

    def tessera(self, line, status=0, ranks=1, **more):
        launcher = mpirun(ranks) if ranks > 1 else []
        return self.call(*launcher, *self.run_command(line), status=status, **more)

    def text(self, name):
        return (self.folder / name).read_text()

    def summary(self, folder):
        return json.loads(self.text(f"{folder}/md.json"))

    def same(self, first, second, names=OUTPUTS):
        return all(
            filecmp.cmp(self.folder / first / name, self.folder / second / name, shallow=False)
            for name in names
        )

    def exchanges(self, folder):
        return re.findall(r"(?m)^Repl(?:ica exchange at| ex| pr).*", self.text(f"{folder}/md.log"))

    def assert_same_ladders(self, first, second):
        for index in range(3):
            self.assertTrue(self.same(f"{first}/{index}", f"{second}/{index}"), index)
        self.assertEqual(self.exchanges(f"{first}/0"), self.exchanges(f"{second}/2"))
        self.assertIn(" x ", "".join(self.exchanges(f"{first}/0")))

    def lose_last_checkpoint(self, folder):
        """Leaves a replica as a kill does that comes before its turn."""
        for name in ("md.checkpoint.h5", "md.gro"):
            (self.folder / folder / name).unlink(missing_ok=True)


class Independent(EnsembleTest):
    def test_each_replica_is_its_deck_run_alone(self):
        changes = ["", "nsteps=25 integrator=sd", "integrator=steep nsteps=5 coulombtype=PME"]
        decks = [self.deck(name, change) for name, change in zip("abc", changes, strict=True)]
        said = self.tessera("a b c -o md --deterministic")
        self.assertRegex(said, r"a: finished at step 40.*\nb: finished at step 25")
        self.assertEqual(said.count("Performance:"), 1)
        (self.folder / "alone").mkdir()
        for deck in decks:
            self.tessera(f"{deck} -o alone/md --deterministic")
            self.assertTrue(self.same(deck, "alone"), deck)

    def test_copies_have_other_seeds_and_take_their_own_earlier_stage(self):
        self.tessera(f"{self.deck('a')} --replicas 3 -o md --deterministic")
        self.assertEqual([self.summary(f"replica-0{n}")["seed"] for n in range(3)], [7, 8, 9])
        self.tessera("a -o a/md --deterministic --set ld-seed=9 --set gen-seed=13")
        self.assertTrue(self.same("a", "replica-02"))
        self.assertFalse(self.same("replica-01", "replica-02", ["md.gro"]))

        stage = "a --replicas 3 -t md.checkpoint.h5 -o next --steps 2"
        self.tessera(stage)
        self.assertIn("of replica-01/md.checkpoint.h5", self.text("replica-01/next.log"))
        self.lose_last_checkpoint("replica-01")
        shutil.copy(self.folder / "a/md.checkpoint.h5", self.folder)
        self.assertIn("replica-01/md.checkpoint.h5: no such file", self.tessera(stage, status=2))

    def test_a_blow_up_ends_only_its_replica(self):
        decks = [self.deck("a"), self.deck("b", "gen-temp=1e9"), self.deck("c")]
        said = self.tessera(f"{' '.join(decks)} -o md", status=1)
        self.assertIn("tessera: error: b: ", said)
        self.assertIn("b: failed", said)
        self.assertEqual([self.summary(deck)["finished"] for deck in decks], [True, False, True])

    def test_bad_input_changes_no_file(self):
        self.tessera(f"{self.deck('a')} -o a/md")
        before = sorted(os.listdir(self.folder / "a"))
        self.deck("b", "tcoupl=nonsense")
        for line, message in {
            "a b -o md": "b: the deck has 1 error",
            "a ./a/ -o md": "would both write",
            "a none -o md": "none: no such deck",
            f"a b -o {self.folder}/md": "within each deck's folder",
            "a --replicas 0 -o md": "--replicas must be",
        }.items():
            self.assertIn(message, self.tessera(line, status=2))
        self.assertEqual(sorted(os.listdir(self.folder / "a")), before)

    def test_a_replica_ahead_goes_back_to_its_fellows_checkpoint(self):
        self.tessera(f"{self.ladder('whole')} -o md --deterministic")
        line = f"{self.ladder('cut')} -o md --deterministic --resume"
        for _ in range(2):
            self.assertIn("stopped", self.tessera(f"{line} --max-hours 1e-9"))
        step = self.summary("cut/0")["steps"]
        self.lose_last_checkpoint("cut/1")
        self.tessera(line)
        starts = {
            re.findall(r"Resuming at step (\d+)", self.text(f"cut/{index}/md.log"))[-1]
            for index in range(3)
        }
        self.assertEqual(len(starts), 1)
        self.assertLess(int(starts.pop()), step)
        self.assertTrue(all(self.same(f"whole/{index}", f"cut/{index}") for index in range(3)))

    def test_a_new_folder_costs_the_others_nothing(self):
        line = f"{self.deck('a')} {self.deck('b')} -o md --resume"
        self.tessera(f"{line} --max-hours 1e-9")
        self.lose_last_checkpoint("b")
        self.tessera(line)
        self.assertIn("Resuming at step", self.text("a/md.log"))
        self.assertEqual([self.summary(deck)["steps"] for deck in "ab"], [40, 40])

    def test_a_failed_replica_holds_no_other_back(self):
        line = f"{self.deck('a')} {self.deck('b', 'gen-temp=1e9')} -o md --resume --max-hours 1e-9"
        self.tessera(line, status=1)
        step = self.summary("a")["steps"]
        self.tessera(line, status=1)
        self.assertGreater(self.summary("a")["steps"], step)


class Exchange(EnsembleTest):
    def costs(self, folder):
        """The first attempt's dE_term and dpV."""
        found = re.search(
            r"dE_term = +(\S+) \(kT\)(?:\n  dpV = +(\S+))?", self.text(f"{folder}/md.log")
        )
        return [float(value or 0) for value in found.groups()]

    @unittest.skipUnless(importlib.util.find_spec("MDAnalysis"), "needs MDAnalysis")
    def test_the_cost_is_that_of_plain_runs_and_the_atoms_change_places(self):
        xdr = importlib.import_module("MDAnalysis.lib.formats.libmdaxdr")
        rungs = [(300, 1), (330, 4000)]
        for parent in ("plain", "swap"):
            for index, (t, p) in enumerate(rungs):
                more = f"{PRESSURE} ref-t={t},{t} ref-p={p} gen-seed={t} nstcalcenergy=10"
                self.deck(f"{parent}/{index}", more)
        self.tessera("plain/0 plain/1 -o md --steps 10")
        self.tessera("swap/0 swap/1 -o md --steps 12 --replex 9 --reseed 10")  # swaps step 10

        def last(folder, name):  # of the samples at steps 0 and 10
            row = self.summary(folder)["statistics"][name]
            return 2 * row["mean"] - first[name][folder]

        first = {"Potential": {}, "Volume": {}}
        (self.folder / "start").mkdir()
        for index in range(2):
            self.tessera(f"plain/{index} -o start/md --steps 0")
            for name, values in first.items():
                values[f"plain/{index}"] = self.summary("start")["statistics"][name]["mean"]
        beta = [1 / (BOLTZMANN * t) for t, _ in rungs]
        energy, volume = (last("plain/1", name) - last("plain/0", name) for name in first)
        work = (beta[0] * rungs[0][1] - beta[1] * rungs[1][1]) * volume / 16.6053906717
        for found, expected in zip(
            self.costs("swap/1"), [(beta[0] - beta[1]) * energy, work], strict=True
        ):
            self.assertAlmostEqual(found / expected, 1, delta=2e-3)

        def frame(folder):
            with xdr.TRRFile(str(self.folder / folder / "md.trr")) as frames:
                return next(each for each in frames if each.step == 10)

        self.assertIn("Repl ex  0 x  1", self.exchanges("swap/0"))
        given, taken = frame("plain/1"), frame("swap/0")
        self.assertLess(abs(taken.box - given.box).max(), 1e-6)
        self.assertLess(abs(taken.v - given.v * math.sqrt(300 / 330)).max(), 1e-5)

    def test_hamiltonians_that_are_equal_exchange_as_temperatures_do(self):
        self.tessera(f"{self.ladder('plain')} -o md --replex 5")
        self.tessera(f"{self.ladder('cross')} -o md --replex 5 --hrex")
        self.assertEqual(self.exchanges("plain/0"), self.exchanges("cross/0"))
        self.tessera(f"{self.ladder('many')} -o md --replex 5 --nex 20")
        self.tessera(f"{self.ladder('both')} -o md --replex 5 --nex 20 --hrex")
        orders = [
            re.findall(r"Accepted Exchanges: +(.*) ", self.text(f"{parent}/0/md.log"))
            for parent in ("many", "both")
        ]
        self.assertEqual(orders[0], orders[1])
        self.assertGreater(len(set(orders[0])), 2)

    def test_lambda_states_exchange_as_their_hamiltonians_do(self):
        alchemy = "free-energy=yes couple-moltype=chain couple-lambda0=vdw couple-lambda1=none "
        alchemy += "couple-intramol=yes sc-alpha=0.5 vdw-lambdas=0,0.3,0.6,1 nstdhdl=10"
        for name, heating in (("lambda", 0), ("both", 10)):
            for parent, more in ((name, ""), (f"{name}-cross", "--hrex")):
                decks = [
                    self.deck(f"{parent}/{n}", f"{alchemy} init-lambda-state={state} ref-t={t},{t}")
                    for n, state in enumerate((0, 1, 3))
                    for t in [300 + n * heating]
                ]
                self.tessera(f"{' '.join(decks)} -o md --replex 5 {more}")
            self.assertEqual(self.exchanges(f"{name}/0"), self.exchanges(f"{name}-cross/0"))
            cost = self.costs(f"{name}/0")[0]
            self.assertAlmostEqual(cost / self.costs(f"{name}-cross/0")[0], 1, delta=2e-3)
        self.assertIn("exchange in temperature and lambda\n", self.text("both/0/md.log"))

    def test_umbrella_windows_cost_what_their_springs_say(self):
        references = (0.52, 0.6)
        for parent in ("plain", "swap"):
            for index, reference in enumerate(references):
                self.deck(f"{parent}/{index}", f"{PULL} pull-coord1-init={reference}")
        said = self.tessera("swap/0 swap/1 -o md --replex 10", status=2)
        self.assertIn("pull-coord1-init: '0.52' and '0.6'\nWith -hrex", said)
        self.tessera("swap/0 swap/1 -o md --replex 9 --hrex")
        self.tessera("plain/0 plain/1 -o md --steps 10")
        x = [float(self.text(f"plain/{index}/md_pullx.xvg").split()[-1]) for index in range(2)]
        expected = 500 * (x[1] - x[0]) * (references[1] - references[0]) / (BOLTZMANN * 300)
        self.assertAlmostEqual(self.costs("swap/0")[0] / expected, 1, delta=5e-3)

    def test_decks_that_cannot_be_exchanged_are_refused_with_the_difference(self):
        self.deck("a")
        for index, (changes, message) in enumerate(
            {
                "": "nothing to exchange",
                "ref-t=310,310 epsilon-r=2": "epsilon-r: '1' and '2'",
                "ref-t=310,310 nsteps=30": "the last step: '40' and '30'",
                "ref-t=310,320": "ref-t has 310 and 320",
                "tcoupl=no": "needs a temperature",
                "integrator=steep": "a minimisation cannot",
            }.items()
        ):
            deck = self.deck(str(index), changes)
            self.assertIn(message, self.tessera(f"a {deck} -o md --replex 5", status=2))
        for line, message in {
            f"{self.ladder('weak', 'tcoupl=berendsen')} --replex 5": "Berendsen",
            f"a {self.deck('b', 'dt=0.001')} --replex 5 --hrex": "dt: '0.002' and '0.001'",
            "a --replex 5": "two replicas or more",
            "a b --hrex": "need --replex",
        }.items():
            self.assertIn(message, self.tessera(f"{line} -o md", status=2))
        self.assertFalse((self.folder / "a/md.log").exists())

    def test_a_blow_up_ends_the_whole_exchange(self):
        decks = f"{self.deck('a')} {self.deck('b', 'ref-t=310,310 gen-temp=1e9')}"
        self.assertIn("a: failed", self.tessera(f"{decks} -o md --replex 5", status=1))
        self.assertIn("exchanges with has failed", self.text("a/md.log"))

    def test_a_resume_repeats_the_exchanges_and_keeps_their_statistics(self):
        whole = self.tessera(f"{self.ladder('whole')} -o md --deterministic --replex 4")
        line = f"{self.ladder('cut')} -o md --deterministic --replex 4 --resume"
        self.tessera(f"{line} --steps 9")
        self.lose_last_checkpoint("cut/0")
        for steps in (12, 22):
            self.tessera(f"{line} --steps {steps}")
        self.lose_last_checkpoint("cut/2")
        self.assertIn(re.search(r"Acceptance.*\n.* 9 attempts", whole).group(), self.tessera(line))
        self.assert_same_ladders("whole", "cut")

    def test_a_kill_at_the_very_end_makes_no_further_exchange(self):
        line = f"{self.ladder('t')} -o md --replex 13 --resume"
        self.tessera(line)
        exchanges, structure = self.exchanges("t/2"), self.text("t/2/md.gro")
        (self.folder / "t/2/md.gro").unlink()
        self.tessera(line)
        self.assertEqual((self.exchanges("t/2"), self.text("t/2/md.gro")), (exchanges, structure))

    def test_other_grids_do_not_offset_the_cost(self):
        for parent, more in (("plain", ""), ("cross", "--hrex")):
            decks = [
                self.deck(f"{parent}/{n}", f"ref-t={t},{t} coulombtype=PME fourierspacing={h}")
                for n, (t, h) in enumerate([(300, 0.12), (310, 0.25)])
            ]
            self.tessera(f"{' '.join(decks)} -o md --replex 2 --steps 4 {more}")
        self.assertEqual(self.costs("plain/0"), self.costs("cross/0"))

    def test_a_ladder_out_of_order_is_warned_of(self):
        for parent, order, warns in (("up", (330, 315, 300), 0), ("mixed", (300, 330, 315), 1)):
            said = self.tessera(f"{self.ladder(parent, '', order)} -o md --replex 5 --steps 1")
            self.assertEqual(said.count("not in the order of ref-t"), warns)

    def test_plumed_is_accepted_only_if_it_does_nothing(self):
        line = f"{self.ladder('t')} -o md --replex 5 --hrex --steps 1 --plumed plumed.dat"
        (self.folder / "plumed.dat").write_text("# nothing\n\n")
        self.tessera(line)
        (self.folder / "plumed.dat").write_text("d: DISTANCE ATOMS=1,2\n")
        self.assertIn("PLUMED cannot act on an ensemble", self.tessera(line, status=2))

    def test_the_page_and_the_log_count_the_same_round_trips(self):
        self.tessera(f"{self.ladder('t', '', (300, 300.001, 300.002))} -o md --replex 2")
        log = self.text("t/1/md.log")
        self.assertIn("Repl  19 attempts, 10 odd, 9 even", log)
        self.assertIn("Repl       10    9\n", log)
        # With every swap taken, each walker comes round in six attempts.
        self.assertIn("walker:\nRepl       3    3    2\n", log)
        self.call(TESSERA, "plot", "t/1/md")
        self.assertEqual(re.findall(r"round trips: (\d)", self.text("t/1/md.html")), list("332"))
        self.assertIn("1 and 2<td>100.0%", self.text("t/1/md.html"))

    @unittest.skipUnless(shutil.which("gmx") and shutil.which("demux"), "needs gmx and demux")
    def test_mdrun_writes_what_demux_reads(self):
        folders = self.ladder("t", "", (300, 300.001, 300.002)).split()
        for folder in folders:
            self.call("gmx", "grompp", "-f", "run.mdp", "-maxwarn", "5", cwd=folder)
        shutil.copytree(self.folder / "t", self.folder / "alone")
        mdrun = [TESSERA, "mdrun", "--backend", "reference", "-cpi", "-multidir"]
        self.call(*mdrun, "alone/0", "alone/1", "alone/2")
        mdrun += folders
        self.call(*mdrun, "-replex", "10", "-reseed", "5", "-nsteps", "15")
        self.call(*mdrun, "-replex", "10")
        self.call("demux", "t/2/md.log")
        rows = [line.split() for line in self.text("replica_index.xvg").splitlines()]
        self.assertEqual(["".join(row[1:]) for row in rows], ["012", "102", "120", "210"])
        self.assertEqual([row[0] for row in rows], ["0.00", "0.02", "0.04", "0.06"])
        self.assertEqual(self.text("t/0/md.log").count("Replica random seed: 5\n"), 2)
        self.assertTrue((self.folder / "t/1/confout.gro").exists())
        self.call(TESSERA, "plot", "t/1/md")
        self.assertIn("round trips", self.text("t/1/md.html"))

        # The temperatures are all but equal, so each walker moves as if nothing were swapped.
        parts = [f"{folder}/traj_comp.xtc" for folder in folders]
        self.call("gmx", "trjcat", "-f", *parts, "-demux", "replica_index.xvg", input="0\n")
        for walker in range(3):
            dump = self.call("gmx", "dump", "-f", f"{walker}_trajout.xtc")
            alone = self.call("gmx", "dump", "-f", f"alone/{walker}/traj_comp.xtc")
            path, wanted = (re.findall(r" x\[ +50\]=\{(.*)\}", x) for x in (dump, alone))
            self.assertEqual(len(path), 5)
            for places in zip(path, wanted, strict=True):
                self.assertLess(math.dist(*(json.loads(f"[{x}]") for x in places)), 0.005)


class OnDevice(EnsembleTest):
    backend = "opencl"

    def setUp(self):
        super().setUp()
        if not re.search(r"opencl\n +0:", self.call(TESSERA, "devices")):
            self.skipTest("needs an OpenCL device")

    def test_replicas_repeat_lone_runs_in_one_process_and_on_ranks(self):
        self.tessera(f"{self.ladder('one')} -o md --deterministic")
        self.tessera(f"{self.ladder('two')} -o md --deterministic", ranks=2)
        self.tessera("one/1 -o md --deterministic")
        self.assertTrue(self.same(".", "one/1"))
        self.assertTrue(all(self.same(f"one/{index}", f"two/{index}") for index in range(3)))

    def test_ranks_exchange_as_one_process_does(self):
        options = "-o md --deterministic --replex 5"
        self.tessera(f"{self.ladder('one')} {options}")
        self.tessera(f"{self.ladder('two')} {options}", ranks=2)
        self.assert_same_ladders("one", "two")
        self.tessera(f"{self.ladder('four')} {options}", ranks=4)
        self.assertEqual([self.summary(f"four/{index}")["ranks"] for index in range(3)], [2, 1, 1])
        self.assertEqual(self.exchanges("four/0"), self.exchanges("one/0"))

    def test_a_killed_exchange_ends_as_a_whole_one(self):
        decks = self.ladder("t", "verlet-buffer-tolerance=-1 rlist=0.7 nstlist=10", (300, 310))
        command = self.run_command(f"{decks} --replex 15 --steps 3000")
        self.call(
            sys.executable, str(ROOT / "scripts/kill-and-resume"), "--kills=3", "--", *command
        )

    def test_replicas_that_do_not_fit_are_refused_with_the_figures(self):
        grid = "coulombtype=PME fourier-nx=200 fourier-ny=200 fourier-nz=200"
        limit = 6 << 30
        said = self.tessera(
            f"{self.deck('a', grid)} --replicas 200 -o md",
            status=2,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
        )
        self.assertRegex(said, r"the 200 replicas .* do not fit .* about [\d.]+ GiB: .* has ")
        self.assertFalse((self.folder / "replica-00/md.log").exists())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
