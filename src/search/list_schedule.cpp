#include "search/list_schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "model/driving.h"
#include "search/layout.h"
#include "search/missed_pairs.h"
#include "support/arithmetic.h"

namespace tessera::search {
namespace {

/// The search intervals on offer. All divide the longest, so that few kinds of plan are ever
/// needed.
constexpr int search_intervals[] = {1, 2, 5, 10, 20, 25, 40, 50, 100, longest_search_interval};

// Fitted to the kernels' times on an H200, for 23,536 to 1,129,728 atoms and lists of 0.9 to 1.7
// nm.
constexpr ListCosts cuda_costs = {.ewald_entry = 0.010,
                                  .plain_entry = 0.005,
                                  .prune_entry = 0.0035,
                                  .search_entry = 0.012,
                                  .prune_cluster = 0.5,
                                  .search_cluster = 4.5,
                                  .prune_launch = 4000,
                                  .search_launch = 55000,
                                  .fewest_clusters = 2700};

constexpr int compute_units_of_fit = 132;

/// What a repartition adds to a search on a GPU, mostly in waits for the host.
constexpr double repartition = 600000;

// The kernels take as long through OpenCL, but each launch costs the host 6 us.
constexpr double opencl_prune_launch = 8000, opencl_search_launch = 95000;

// For one core of an AMD EPYC with AVX2, from profiles of a protein in water and a Lennard-Jones
// melt. The costs of clusters and launches are estimates.
constexpr ListCosts cpu_costs = {.ewald_entry = 9,
                                 .plain_entry = 5,
                                 .prune_entry = 2.4,
                                 .search_entry = 10,
                                 .prune_cluster = 100,
                                 .search_cluster = 3000,
                                 .prune_launch = 20000,
                                 .search_launch = 300000};

/// Leaves a barostat room to shrink the box before the lists run out of periodic images.
constexpr double largest_radius_in_box = 0.8;

double cost_per_step(const ListSchedule& schedule, const Settings& settings, const ListCosts& costs,
                     double density, double clusters) {
    const double inner = clusters * entries_per_cluster(density, schedule.inner_radius);
    const double rows = std::max(clusters, costs.fewest_clusters);
    const double outer = rows * entries_per_cluster(density, schedule.outer_radius);
    const double forces = inner * (settings.uses_mesh() ? costs.ewald_entry : costs.plain_entry);
    const double prune =
        outer * costs.prune_entry + rows * costs.prune_cluster + costs.prune_launch;
    const double search =
        outer * costs.search_entry + rows * costs.search_cluster + costs.search_launch;
    return forces + prune / schedule.prune_interval + search / schedule.search_interval;
}

}  // namespace

double entries_per_cluster(double density, double radius) {
    return 0.5 * density * 4 / 3 * std::numbers::pi * std::pow(radius + cluster_reach(density), 3);
}

ListCosts list_costs(const gpu::DeviceInfo& device, int ranks) {
    if (!device.capabilities.is_gpu) return cpu_costs;
    ListCosts costs = cuda_costs;
    if (!device.capabilities.replays_graphs) {
        costs.prune_launch = opencl_prune_launch;
        costs.search_launch = opencl_search_launch;
    }
    // A smaller card, or a replica's share of one, takes that much longer over all but launches.
    const double share = device.capabilities.compute_units / double{compute_units_of_fit};
    for (double* cost : {&costs.prune_launch, &costs.search_launch, &costs.fewest_clusters})
        *cost *= share;
    if (ranks > 1) costs.search_launch = ranks * (costs.search_launch + repartition);
    return costs;
}

ListSchedule choose_schedule(const System& system, const Settings& settings,
                             const ListConditions& conditions, const ListCosts& costs,
                             const Tuning& tuning) {
    const double cutoff = settings.longest_cutoff();
    const PairListSettings& deck = settings.pair_list;
    if (deck.drift_tolerance < 0) {
        const double radius = std::max(cutoff, deck.radius);
        const int interval = std::max(deck.interval, 1);
        return {cutoff, radius, radius, interval, interval};
    }

    // Either list may miss a pair, so each gets half of the tolerances.
    const MissedPairs missed(system, settings, conditions);
    const ListError allowed = {deck.drift_tolerance / 2,
                               deck.pressure_tolerance < 0 ? std::numeric_limits<double>::infinity()
                                                           : deck.pressure_tolerance / 2};

    // A shrinking or shearing box brings pairs nearer without any thermal motion. Past frozen atoms
    // that stay behind, it slides the others by as much as a whole edge changes.
    const Vec3 edges = conditions.edges;
    const double closing = conditions.strain_rate + closing_per_step(settings, edges);
    const double sliding = barostat_skips_frozen(system, settings)
                               ? conditions.strain_rate * std::max({edges.x, edges.y, edges.z})
                               : 0;
    std::map<int, double> radii;
    const auto radius_for = [&](int interval) {
        if (!radii.contains(interval)) {
            const double compression = std::exp(closing * (interval - 1));
            radii[interval] =
                compression * missed.smallest_radius(interval, allowed) + sliding * (interval - 1);
        }
        return radii[interval];
    };

    Vec3 periods = edges;
    if (settings.slab.has_walls) periods.z = std::numeric_limits<double>::infinity();
    const double largest_radius =
        largest_radius_in_box * std::min({periods.x, periods.y, periods.z});
    const auto schedule_for = [&](int prune, int search) {
        return ListSchedule{cutoff, std::min(radius_for(prune), radius_for(search)),
                            radius_for(search), prune, search};
    };
    if (tuning.search_interval > 0 && radius_for(tuning.search_interval) <= largest_radius)
        return schedule_for(tuning.prune_interval, tuning.search_interval);

    const double clusters = system.atom_count() / double{CLUSTER_SIZE};
    const auto cost = [&](const ListSchedule& schedule) {
        return cost_per_step(schedule, settings, costs, conditions.density, clusters);
    };
    ListSchedule best = ListSchedule::unbuffered(cutoff);
    for (const int search : search_intervals) {
        if (radius_for(search) > largest_radius) break;
        for (int prune = 1; prune <= search; ++prune) {
            if (search % prune != 0) continue;
            const ListSchedule candidate = schedule_for(prune, search);
            if (cost(candidate) < cost(best)) best = candidate;
        }
    }
    return best;
}

}  // namespace tessera::search
