#pragma once

#include <optional>
#include <vector>

#include "domain/halo_choice.h"
#include "domain/migration.h"
#include "engine/blueprint.h"

namespace tessera::engine {

/// What a search does first when there are several ranks: atoms move to their domains and are
/// sorted, and the halo is chosen and sorted.
class Partition {
public:
    /// Gives the domain its halo.
    Partition(domain::Domain& domain, search::CellSort& owned_sort, const Blueprint& blueprint,
              const domain::Decomposition& decomposition, const Room& room, int atoms);

    /// Returned on every rank if any has too few slots. The stages are then good only for
    /// download().
    struct Shortage {
        Room needed;
        std::vector<AtomRecord> waiting;  // arrivals that have no slot yet
    };
    std::optional<Shortage> renew(const domain::Decomposition& decomposition);

    const search::CellSort& halo_sort() const { return halo_sort_; }
    const domain::RankHalo& halo() const { return *choice_.halo(); }

private:
    const domain::Domain& domain_;
    search::CellSort& owned_sort_;
    const Blueprint& blueprint_;
    Room room_;
    int atoms_;
    domain::Migration migration_;
    domain::HaloChoice choice_;
    search::CellSort halo_sort_;
};

}  // namespace tessera::engine
