#pragma once

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::search {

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

StartConditions measure_conditions(const System& system, const Settings& settings,
                                   const State& state);

/// The fastest schedule that keeps missed pairs within the deck's tolerances.
ListSchedule choose_schedule(const System& system, const Settings& settings,
                             const StartConditions& conditions);

/// The length of an average row.
double entries_per_cluster(double density, double radius);

}  // namespace tessera::search
