#include "engine/run_setup.h"

#include <algorithm>

#include "engine/mesh_choice.h"
#include "model/compact_mesh.h"
#include "mpi/every_rank.h"

namespace tessera::engine {
namespace {

/// Atoms come and go, and growing means building a rank's stages anew.
constexpr double owned_slack = 1.15;
constexpr double halo_slack = 1.2;

/// How far update groups reach out of their domains, typically. It affects speed alone.
constexpr double overhang = 0.2;

constexpr int fewest_slots = 64;
constexpr int owned_atoms_per_link = 16;

/// A rank without a domain sorts nothing, in any grid.
domain::Region own_region(const RunSetup& setup, const domain::Decomposition& decomposition) {
    return decomposition.region_of(std::min(setup.ranks.rank(), decomposition.domains() - 1));
}

CellGrid grid_over(const RunSetup& setup, const domain::Region& region) {
    const Vec3 edges = setup.conditions.edges;
    return search::make_cell_grid(region, Box::rectangular(edges.x, edges.y, edges.z),
                                  setup.conditions.density,
                                  setup.system.atom_count() / setup.domains());
}

/// Ranks must agree on a schedule, even if their devices differ.
search::ListCosts shared_costs(const gpu::DeviceInfo& device, const mpi::Communicator& ranks) {
    return mpi::from_every_rank(ranks, search::list_costs(device, ranks.size())).front();
}

}  // namespace

RunSetup::RunSetup(const System& of, const Settings& deck, const State& state,
                   const SimulationOptions& options, const mpi::Communicator& among,
                   const gpu::DeviceInfo& device)
    : system(of),
      settings(deck),
      ranks(among),
      transport(options.transport),
      deterministic(options.deterministic),
      is_untuned(options.untuned),
      keeps_conditions(options.deterministic || options.keeps_conditions),
      is_unbuffered(options.single_point || deck.minimises()),
      box_may_be_skewed(is_unbuffered || deck.driving.shears() ||
                        (deck.barostat.method != Barostat::none &&
                         deck.barostat.coupling == BoxCoupling::anisotropic)),
      extra_forces(options.extra_forces),
      bias(options.bias),
      tuning(options.tuning),
      costs(shared_costs(device, among)),
      mesh_of_deck(deck.mesh),
      box_of_mesh(keeps_conditions && state.lists.density > 0 ? state.lists.box : state.box) {
    const MeshChoice choice = choose_mesh(system, deck, box_of_mesh, options, ranks.size(),
                                          ranks.any(device.capabilities.is_gpu));
    settings.mesh = choice.compact.value_or(deck.mesh);
    choose_lists(state);
    mesh_ranks = choice.dedicated_ranks;
    mesh_reason = choice.reason;
    rank_grid = domain::choose_rank_grid(conditions.box, schedule.cutoff, ranks.size(), mesh_ranks);
}

bool RunSetup::choose_lists(const State& state) {
    if (is_unbuffered && conditions.density > 0) return false;
    const ListConditions now = keeps_conditions && state.lists.density > 0
                                   ? state.lists
                                   : search::measure_conditions(system, settings, state);
    const bool gains_skew =
        !box_may_be_skewed && (state.box.b.x != 0 || state.box.c.x != 0 || state.box.c.y != 0);
    if (now == conditions && !gains_skew) return false;
    box_may_be_skewed |= gains_skew;
    choose_lists_for(now);
    return true;
}

void RunSetup::choose_lists_for(const ListConditions& now) {
    conditions = now;
    if (settings.mesh.is_compact()) fit_compact_mesh_to(box_for_compact_mesh(now));
    schedule = is_unbuffered ? search::ListSchedule::unbuffered(settings.longest_cutoff())
                             : search::choose_schedule(system, settings, conditions, costs, tuning);
}

void RunSetup::fit_compact_mesh_to(const Box& box) {
    if (box == box_of_mesh) return;
    box_of_mesh = box;
    Settings deck = settings;
    deck.mesh = mesh_of_deck;
    settings.mesh = compact_mesh(system, deck, box,
                                 settings.mesh.window_bandwidth > 0 ? CompactWindow::wide
                                                                    : CompactWindow::narrow)
                        .value_or(settings.mesh);
}

CellGrid owned_grid(const RunSetup& setup, const domain::Decomposition& decomposition) {
    return grid_over(setup, own_region(setup, decomposition));
}

CellGrid halo_grid(const RunSetup& setup, const domain::Decomposition& decomposition) {
    domain::Region region = own_region(setup, decomposition);
    for (int axis = region.periodic_axes; axis < 3; ++axis) {
        const double reach =
            (setup.schedule.outer_radius + overhang) / setup.conditions.edges[axis];
        region.lower[axis] -= reach;
        region.upper[axis] += reach;
    }
    region.periodic_axes =
        0;  // the senders have wrapped these atoms, and will do the same each step
    return grid_over(setup, region);
}

Capacities expected_capacities(const RunSetup& setup, const domain::Decomposition& decomposition,
                               int atoms) {
    const double density = setup.conditions.density, radius = setup.schedule.outer_radius;
    const search::RowCapacity rows = search::expected_capacity(density, radius);
    if (!setup.has_several_ranks())
        return {search::slots_needed(owned_grid(setup, decomposition), atoms), 0, 0, rows};
    if (setup.ranks.rank() >= setup.domains())
        return {fewest_slots, fewest_slots, fewest_slots, rows, rows};

    const domain::Region region = own_region(setup, decomposition);
    const Vec3 size = (region.upper - region.lower) * setup.conditions.edges;
    const double near = std::min<double>(
        density * domain::halo_volume(size, region.periodic_axes, radius + overhang),
        setup.system.atom_count());
    return {search::slots_needed(owned_grid(setup, decomposition),
                                 fewest_slots + static_cast<int>(owned_slack * atoms)),
            search::slots_needed(halo_grid(setup, decomposition),
                                 fewest_slots + static_cast<int>(halo_slack * near)),
            fewest_slots + atoms / owned_atoms_per_link, rows, rows};
}

}  // namespace tessera::engine
