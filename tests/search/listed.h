#pragma once

#include "domain/transfer.h"
#include "search/list_conditions.h"
#include "search/pair_list.h"
#include "testing/fluids.h"

namespace tessera::testing {

/// A fluid on a device, with all that a pair list needs.
struct Listed {
    static constexpr search::RowCapacity roomy = {4096, 128};

    Listed(gpu::Device& device, const Fluid& fluid, const search::ListSchedule& schedule,
           search::RowCapacity capacity = roomy)
        : grid(search::make_cell_grid(
              {}, fluid.state.box,
              search::measure_conditions(fluid.system, fluid.settings, fluid.state).density,
              fluid.system.atom_count())),
          domain(device, fluid.system, {search::slots_needed(grid, fluid.system.atom_count())},
                 false),
          sort(domain, 0, domain.atoms.owned_slots, grid),
          topology(domain, fluid.system),
          list(domain, topology, sort, sort, schedule, capacity) {
        upload(domain, fluid.system, fluid.state);
    }

    /// Returns how often the list had to grow.
    int search() {
        for (int overflows = 0;; ++overflows) {
            gpu::Plan plan;
            sort.add_sort(plan);
            topology.add_after_sort(plan, domain);
            list.add_search(plan);
            list.add_prune(plan);
            domain.device.run(plan);
            const Status status = domain.status.read_one();
            if (status.halt != HALT_LIST_OVERFLOW) return overflows;
            list.grow(status);
            domain.status.write_one({});
        }
    }

    CellGrid grid;
    domain::Domain domain;
    search::CellSort sort;
    search::PairTopology topology;
    search::PairList list;
};

}  // namespace tessera::testing
