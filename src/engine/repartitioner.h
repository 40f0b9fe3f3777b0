#pragma once

#include <optional>
#include <vector>

#include "domain/halo_choice.h"
#include "domain/migration.h"
#include "engine/run_setup.h"

namespace tessera::engine {

/// What a search does first when there are several ranks: atoms move to their domains and are
/// sorted, and the halo is chosen and sorted.
class Repartitioner {
public:
    /// Gives the domain its halo.
    Repartitioner(domain::Domain& domain, search::CellSort& owned_sort, const RunSetup& setup,
                  const domain::Decomposition& decomposition, const Capacities& capacities,
                  const domain::BondedReach& reach, int atoms);

    /// Returned on every rank if any has too few slots. The stages are then good only for
    /// download().
    struct Shortage {
        Capacities needed;
        std::vector<AtomRecord> waiting;  // arrivals that have no slot yet
    };
    std::optional<Shortage> renew(const domain::Decomposition& decomposition);

    const search::CellSort& halo_sort() const { return halo_sort_; }
    const domain::RankHalo& halo() const { return *choice_.halo(); }

private:
    const domain::Domain& domain_;
    search::CellSort& owned_sort_;
    const RunSetup& setup_;
    Capacities capacities_;
    int atoms_;
    domain::Migration migration_;
    domain::HaloChoice choice_;
    search::CellSort halo_sort_;
};

}  // namespace tessera::engine
