"""Running Tessera for its timings."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from validation.programs import RunFailed, execute

Json = dict[str, Any]
T = TypeVar("T")

PHASES = "sort search prune pairs spread fft solve gather bonded update halos output".split()

# A name for each backend and kind of device.
TARGETS = {
    "cuda": ("cuda", "GPU"),
    "opencl-gpu": ("opencl", "GPU"),
    "opencl-cpu": ("opencl", "CPU"),
}


@dataclass(frozen=True)
class Target:
    name: str
    options: tuple[str, ...]

    @property
    def is_cpu(self) -> bool:
        return TARGETS[self.name][1] == "CPU"

    def with_all_gpus(self) -> Target:
        """Without --device, ranks share out a node's GPUs."""
        return self if self.is_cpu else Target(self.name, self.options[:2])


def median_by(measure: Callable[[], T], repeats: int, key: Callable[[T], float]) -> T:
    """The middle one of several measurements, or the lower of the two in the middle."""
    return sorted((measure() for _ in range(repeats)), key=key)[(repeats - 1) // 2]


def microseconds(summary: Json, name: str) -> float:
    """The measured time of one phase in a step."""
    return 1e6 * float(summary[f"{name}_seconds_per_step"])


def step_microseconds(summary: Json) -> float:
    return 1e6 * float(summary["loop_seconds"] / summary["loop_steps"])


class Tessera:
    def __init__(self, program: Path) -> None:
        self._program = str(program.resolve())

    def _output_of(self, *arguments: str) -> str:
        command = [self._program, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RunFailed(command, done.returncode, done.stderr)
        return done.stdout

    def targets(self) -> dict[str, Target]:
        """The first device of each kind that this machine has."""
        listing = self._output_of("devices")
        found = {}
        for name, (backend, kind) in TARGETS.items():
            section = re.search(rf"^{backend}\n(?: .*\n)*", listing, re.MULTILINE)
            device = section and re.search(rf"^  (\d+): .*\({kind}\)$", section[0], re.MULTILINE)
            if device:
                found[name] = Target(name, ("--backend", backend, "--device", device[1]))
        return found

    def limits(self, target: Target) -> Json:
        return dict(json.loads(self._output_of("bench", "limits", "--json", *target.options)))

    def run(
        self,
        deck: Path,
        target: Target,
        steps: int,
        launcher: Sequence[str] = (),
        options: Sequence[str] = (),
    ) -> Json:
        """Returns the summary, without its statistics."""
        command = [*launcher, self._program, "run", str(deck.resolve()), "-o", "md"]
        with tempfile.TemporaryDirectory() as folder:
            execute([*command, "--steps", str(steps), *target.options, *options], Path(folder))
            summary: Json = json.loads(Path(folder, "md.json").read_text(encoding="utf-8"))
        if not summary["finished"] or "pairs_seconds_per_step" not in summary:
            raise RuntimeError(f"{deck} did not finish a run of dynamics")
        del summary["statistics"]
        return summary

    def replay(self, deck: Path, target: Target, lifetimes: int, launcher: Sequence[str]) -> Json:
        command = [*launcher, self._program, "replay", str(deck.resolve()), "--json"]
        command += ["--lifetimes", str(lifetimes), *target.options]
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        try:
            # Wrong forces fail the command, but its report says which they are.
            report, _ = json.JSONDecoder().raw_decode(done.stdout)
            if done.returncode == 0 or not all(each["correct"] for each in report["replays"]):
                return dict(report)
        except json.JSONDecodeError:
            pass
        raise RunFailed(command[len(launcher) :], done.returncode, done.stderr or done.stdout)
