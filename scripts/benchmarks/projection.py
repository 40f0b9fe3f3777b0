"""A model of a step on the GPUs of several nodes, where every message passes through the host.

Within one node, a replayed rank is measured instead.
"""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.tessera import PHASES, Json, microseconds

GPU_COUNTS = (16, 32, 64)
GPUS_PER_NODE = 8
NETWORK_GB_PER_SECOND = 25.0
MESSAGE_MICROSECONDS = 2.0
PACKING_MICROSECONDS = 10.0  # the two launches around each round of messages
IMBALANCE = 0.05
HALO_MESSAGES_AT_MOST = 26  # thirteen neighbours, there and back

MESH = ("spread", "fft", "solve", "gather")
OVERLAPPING = ("prune", "pairs")

ASSUMPTIONS = f"""This is a model, not a measurement. It is for several nodes, where there are \
no mailboxes, and for the deck's mesh; the compact mesh sends less. It assumes:

- Each phase's time is a straight line in the atoms of a GPU, through two runs on one GPU.
- The slowest GPU works {IMBALANCE:.0%} longer than the average. Repartitioning costs no more \
than the sort and search of one GPU.
- Bytes and messages are those of the measured run with the nearest rank count. A domain's halo \
grows with the list's radius and as its atoms to the power 2/3; the mesh exchange grows with the \
grid, margins of patches included, or with the atoms for a dedicated rank. Beyond the measured \
rank counts a domain sends {HALO_MESSAGES_AT_MOST} halo messages.
- Every byte passes through host memory, twice at the rate of the GPU's measured link, which no \
other GPU shares. A node has {GPUS_PER_NODE} GPUs, each with a network link of \
{NETWORK_GB_PER_SECOND:.0f} GB/s. No MPI takes device memory.
- A message costs {MESSAGE_MICROSECONDS:.0f} µs. A round of them costs the measured trip through \
the host, and {PACKING_MICROSECONDS:.0f} µs for packing. Halos take two rounds; the mesh takes \
four, or two with a dedicated rank.
- The slow figure overlaps nothing on a GPU. The fast one hides messages behind all pair forces.
"""


@dataclass
class Estimate:
    """In microseconds per step, on the busiest rank."""

    gpus: int
    pme_ranks: int
    computing: float
    halos: float
    mesh_exchange: float
    slow: float
    fast: float


class Projection:
    def __init__(self, results: Json) -> None:
        self._small, self.large = results["gpu"]["runs"]
        self._limits = results["gpu"]["limits"]
        self._measured = [run for run in results["strong"] + results["weak"] if run["ranks"] > 1]
        self.link_rate = float(self._limits["host_gb_per_second"])

    def _device_time(self, phases: tuple[str, ...], atoms: float) -> float:
        small, large = (sum(microseconds(r, p) for p in phases) for r in (self._small, self.large))
        along = (atoms - self._small["atoms"]) / (self.large["atoms"] - self._small["atoms"])
        proportional = large * atoms / self.large["atoms"]
        return float(max(small + along * (large - small), proportional))

    def _exchange_time(self, size: float, messages: float, rounds: int) -> float:
        per_gb = 2 / self.link_rate + 1 / NETWORK_GB_PER_SECOND
        per_round = self._limits["host_round_microseconds"] + PACKING_MICROSECONDS
        return float(1e-3 * size * per_gb + messages * MESSAGE_MICROSECONDS + rounds * per_round)

    def _halo_time(self, gpus: int, pme_ranks: int, like: Json) -> float:
        domains, its_domains = gpus - pme_ranks, like["ranks"] - pme_ranks
        growth = (self.large["atoms"] / domains / (like["atoms"] / its_domains)) ** (2 / 3)
        growth *= self.large["outer_radius"] / like["outer_radius"]
        messages = like["halo_messages_per_step"] / its_domains
        if gpus > like["ranks"]:
            messages = max(messages, HALO_MESSAGES_AT_MOST)
        size = growth * like["halo_bytes_per_step"] / its_domains
        return self._exchange_time(size, messages, 2)

    def _mesh_time(self, gpus: int, pme_ranks: int, like: Json) -> float:
        if not self.large["mesh_points"]:
            return 0
        size, messages = like["mesh_bytes_per_step"], like["mesh_messages_per_step"]
        messages *= (gpus - 1) / (like["ranks"] - 1)
        if pme_ranks:
            size *= self.large["atoms"] / like["atoms"]
            return self._exchange_time(size, messages, 2)
        size *= self.large["mesh_points"] / like["mesh_points"]
        size *= (1 - 1 / gpus) / (1 - 1 / like["ranks"])  # the share that leaves its rank
        return self._exchange_time(size / gpus, messages / like["ranks"], 4)

    def _estimate(self, gpus: int, pme_ranks: int, like: Json) -> Estimate:
        atoms = (1 + IMBALANCE) * self.large["atoms"] / (gpus - pme_ranks)
        pairs = self._device_time(OVERLAPPING, atoms)
        mesh = self._device_time(MESH, self.large["atoms"] if pme_ranks else atoms)
        rest = self._device_time(tuple(p for p in PHASES if p not in MESH + OVERLAPPING), atoms)
        halos = self._halo_time(gpus, pme_ranks, like)
        exchange = self._mesh_time(gpus, pme_ranks, like)
        if pme_ranks:
            computing = rest + max(pairs, mesh)
            slow = rest + max(pairs + halos + exchange / (gpus - 1), mesh + exchange)
            fast = rest + max(pairs, halos, mesh + exchange)
        else:
            computing = rest + pairs + mesh
            slow = computing + halos + exchange
            fast = rest + mesh + max(pairs, halos + exchange)
        return Estimate(gpus, pme_ranks, computing, halos, exchange, slow, fast)

    def estimates(self) -> list[Estimate]:
        """For each mesh mode that was measured with more than one domain."""
        found = []
        for pme_ranks in (0, 1):
            runs = [r for r in self._measured if r["pme_ranks"] == pme_ranks < r["ranks"] - 1]
            for gpus in GPU_COUNTS if runs else ():
                _, _, nearest = min(
                    (abs(r["ranks"] - gpus), -r["atoms"], k) for k, r in enumerate(runs)
                )
                found.append(self._estimate(gpus, pme_ranks, runs[nearest]))
        return found
