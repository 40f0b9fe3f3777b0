#include "engine/gpu_count.h"

#include <algorithm>
#include <cmath>

#include "domain/decomposition.h"
#include "engine/mesh_choice.h"
#include "mesh/step_costs.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

/// More GPUs must promise this share of the time of fewer, since the estimates are rough.
constexpr double worthwhile_share = 0.9;

/// Two for the halos, one for the ranks to compare their flags, and as much again as a step's part
/// of repartitioning.
constexpr int rounds_without_mesh = 4;
constexpr double halo_bytes_per_atom = 24, list_buffer = 0.2;

// What the costs were measured on.
constexpr double usual_compute_units = 132, usual_cutoff = 0.9, usual_density = 100;

constexpr double most_atoms_on_a_rank = 10e6;  // its halo needs slots too

/// A system's estimated step, in microseconds, on any number of GPUs.
class StepEstimate {
public:
    StepEstimate(const System& system, const Settings& deck, const Box& box,
                 const SimulationOptions& options, const mpi::GpuSeats& seats)
        : deck_(deck),
          box_(box),
          atoms_(system.atom_count()),
          compact_(candidate_mesh(system, deck, box, options)),
          costs_(seats.has_mailboxes ? mesh::StepCosts::with_mailboxes()
                                     : mesh::StepCosts::of(true)) {
        const double slowness = usual_compute_units / seats.compute_units;
        costs_.atom *= slowness * (0.3 + 0.7 * relative_pairs());
        costs_.stencil *= slowness;
        costs_.point *= slowness;
    }

    /// An atom's pairs, against those in water at the usual cut-off.
    double relative_pairs() const {
        return density() / usual_density * std::pow(deck_.longest_cutoff() / usual_cutoff, 3);
    }

    double on(int gpus) const {
        if (!deck_.uses_mesh()) return costs_.atom * atoms_ / gpus + halos(gpus);
        if (gpus == 1) return costs_.on_one_rank(atoms_, deck_.mesh.grid);
        const double with_deck = std::min(costs_.distributed(atoms_, deck_.mesh.grid, gpus),
                                          costs_.with_mesh_rank(atoms_, deck_.mesh.grid, gpus));
        return halos(gpus) + (compact_
                                  ? std::min(with_deck, costs_.replicated(atoms_, *compact_, gpus))
                                  : with_deck);
    }

private:
    double density() const { return atoms_ / box_.volume(); }

    double halos(int gpus) const {
        if (gpus == 1) return 0;
        const double cutoff = deck_.longest_cutoff();
        const auto [x, y, z] = domain::choose_rank_grid(box_, cutoff, gpus);
        const Vec3 size = {box_.a.x / x, box_.b.y / y, box_.c.z / z};
        const int periodic_axes = x > 1 ? 0 : y > 1 ? 1 : 2;
        const double atoms =
            density() * domain::halo_volume(size, periodic_axes, cutoff + list_buffer);
        return rounds_without_mesh * costs_.round + halo_bytes_per_atom * costs_.byte * atoms;
    }

    const Settings& deck_;
    Box box_;
    int atoms_;
    std::optional<MeshSettings> compact_;
    mesh::StepCosts costs_;
};

}  // namespace

GpuCount choose_gpu_count(const System& system, const Settings& deck, const Box& box,
                          const SimulationOptions& options, const mpi::GpuSeats& seats) {
    if (seats.count == 1 || !options.device.devices.empty()) return {seats.count, ""};
    const StepEstimate step(system, deck, box, options, seats);
    const double bytes_per_atom = 1000 + 1000 * step.relative_pairs();
    const double room = std::min(most_atoms_on_a_rank, seats.memory_bytes / bytes_per_atom);

    int best = 1, most = 1;
    for (int gpus = 2; gpus <= seats.count; ++gpus) {
        if (!domain::can_divide(box, deck.longest_cutoff(), gpus)) continue;
        most = gpus;
        const bool is_cramped = system.atom_count() > room * best;
        if (is_cramped || step.on(gpus) < worthwhile_share * step.on(best)) best = gpus;
    }
    if (best == seats.count) return {best, ""};
    if (best == most) return {best, "no grid of more domains fits the box"};
    return {best, format("a step is estimated at {:.0f} us on {}, and at {:.0f} us on {}",
                         step.on(best), best, step.on(most), most)};
}

}  // namespace tessera::engine
