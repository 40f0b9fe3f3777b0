#pragma once

#include "gpu/capabilities.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "search/tuning.h"

namespace tessera::search {

inline constexpr int longest_search_interval = 200;

/// When lists are renewed, and how far they reach. Searches and prunes fall on the multiples of
/// their intervals, and the prune interval divides the search interval.
struct ListSchedule {
    double cutoff = 0;
    double inner_radius = 0;
    double outer_radius = 0;
    int prune_interval = 1;
    int search_interval = 1;

    /// For positions that do not move by dynamics: no buffer, and a search every time.
    static ListSchedule unbuffered(double cutoff) { return {cutoff, cutoff, cutoff, 1, 1}; }
};

/// What the work on lists costs, in nanoseconds.
struct ListCosts {
    double ewald_entry = 0, plain_entry = 0;       // forces, for an entry of the inner list
    double prune_entry = 0, search_entry = 0;      // for an entry of the outer list
    double prune_cluster = 0, search_cluster = 0;  // a search includes the sort
    double prune_launch = 0, search_launch = 0;
    double fewest_clusters = 0;  // fewer are pruned and searched no faster
};

/// Summed over the ranks.
ListCosts list_costs(const gpu::DeviceInfo& device, int ranks = 1);

/// The fastest schedule that keeps missed pairs within the deck's tolerances. The tuning's
/// intervals hold if their lists fit the box.
ListSchedule choose_schedule(const System& system, const Settings& settings,
                             const ListConditions& conditions, const ListCosts& costs,
                             const Tuning& tuning = {});

/// The length of an average row.
double entries_per_cluster(double density, double radius);

}  // namespace tessera::search
