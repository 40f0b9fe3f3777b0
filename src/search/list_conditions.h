#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "domain/layout.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

// How the conditions that pair lists are chosen for follow a run. Every decision depends on the
// state and the absolute step alone, so that a resumed run takes the same ones.
namespace tessera::search {

/// The atoms' motion and crowding at one step.
struct MotionSummary {
    Box box;
    double kinetic = 0;          // summed over the atoms
    double kinetic_squared = 0;  // likewise
    double largest_kinetic = 0;
    std::vector<std::int64_t> atoms_by_cell;  // of density_cells()
};

/// Cells about as wide as the cut-off, along each edge of the box's brick.
std::array<int, 3> density_cells(const Box& box, double cutoff);

/// For the start of a run.
ListConditions measure_conditions(const System& system, const Settings& settings,
                                  const State& state);

/// The first step after `step` at which the conditions are measured again.
std::int64_t next_review(const ListConditions& conditions, std::int64_t step);

/// The conditions as they are, while they still fit the system; or else new ones. `state` has the
/// step and the parameters. `was_outrun` says that the guard has halted the device.
ListConditions review(ListConditions conditions, const System& system, const Settings& settings,
                      const State& state, const MotionSummary& now, bool was_outrun);

/// What halts a rank between reviews, if its lists of this lifetime no longer suffice.
ListGuard guard_for(const ListConditions& conditions, int lifetime, int atoms, int domains);

}  // namespace tessera::search
