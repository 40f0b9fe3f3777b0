#include "search/pair_list.h"

#include <algorithm>
#include <cstdlib>

#include "gpu/shapes.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::search {
namespace {

/// Rows start on a cache line.
constexpr int row_alignment = 32;

/// The ratio of the longest row to the average row.
constexpr double row_spread = 1.45;
constexpr double growth = 1.15;

/// Kernels fetch this far beyond the entry they work on, even in the last row.
constexpr std::size_t widest_team = 64, read_ahead = widest_team * (most_teams_per_row + 1);

int with_room(double needed) {
    return round_up(static_cast<int>(needed), row_alignment);
}

std::shared_ptr<gpu::Program> compile_prune(gpu::Device& device, const Tuning& tuning) {
    if (!runs_gpu_shapes(device.capabilities())) return device.compile("search/cpu/prune.cl", {});
    return device.compile("search/prune.cl",
                          with_shape({}, tuning.prune_group, tuning.prune_registers)
                              .set("PRUNE_BATCH", tuning.prune_batch));
}

}  // namespace

RowCapacity expected_capacity(double density, double radius) {
    return {with_room(row_spread * entries_per_cluster(density, radius) + row_alignment),
            3 * row_alignment};
}

PairList::PairList(const domain::Domain& domain, const PairTopology& topology,
                   const CellSort& owned, const CellSort& partners, const ListSchedule& schedule,
                   RowCapacity capacity, const Tuning& tuning)
    : domain_(domain),
      topology_(topology),
      owned_(owned),
      partners_(partners),
      schedule_(schedule),
      capacity_(capacity),
      prune_(compile_prune(domain.device, tuning)),
      outer_sizes_(domain.device, clusters()),
      inner_sizes_(domain.device, clusters()),
      reach_of_rows_(domain.device, 1),
      busy_{0, clusters()} {
    if (domain.atoms.slots > ENTRY_SLOT_MASK) {
        throw InputError(
            format("a rank holds at most {} atoms and this one needs {}: use more ranks",
                   int{ENTRY_SLOT_MASK}, domain.atoms.slots));
    }
    allocate();
}

void PairList::allocate() {
    capacity_.entries = std::max(capacity_.entries, capacity_.masks);
    const auto rows = static_cast<std::size_t>(clusters());
    outer_ = inner_ = masks_ = {};  // free the old lists before allocating the new
    outer_ = {domain_.device, rows * capacity_.entries + read_ahead};
    inner_ = {domain_.device, rows * capacity_.entries + read_ahead};
    masks_ = {domain_.device, rows * capacity_.masks};
}

void PairList::grow(const Status& status) {
    if (status.entries_needed <= capacity_.entries && status.masks_needed <= capacity_.masks)
        return;
    if (status.entries_needed > capacity_.entries)
        capacity_.entries = with_room(growth * status.entries_needed);
    if (status.masks_needed > capacity_.masks)
        capacity_.masks = with_room(growth * status.masks_needed);
    allocate();
}

std::size_t PairList::work_items() const {
    return static_cast<std::size_t>(clusters()) * domain_.device.capabilities().team_size;
}

void PairList::narrow() {
    const int2 reach = reach_of_rows_.read_one();
    const Clusters now = {std::min(clusters() - reach.x, reach.y), reach.y};
    if (is_narrowed_ && (now.end == 0 || (now.first >= busy_.first && now.end <= busy_.end)))
        return;
    const int margin = now.end == 0 ? 0 : 1 + clusters() / 32;
    busy_ = {std::max(now.first - margin, 0), std::min(now.end + margin, clusters())};
    is_narrowed_ = true;
    domain_.headroom->note_growth();
}

void PairList::add_search(gpu::Plan& plan) const {
    if (is_of_halo()) plan.clear(gpu::Phase::search, reach_of_rows_.all());
    domain_.launch(plan, gpu::Phase::search, topology_.search_program->kernel("search_pairs"),
                   work_items(),
                   {{"grid", partners_.grid()},
                    {"cell_starts", partners_.cell_starts()},
                    {"cluster_columns", owned_.cluster_columns()},
                    {"lj_types", topology_.lj_types},
                    {"exclusion_starts", topology_.exclusion_starts},
                    {"exclusion_offsets", topology_.exclusion_offsets},
                    {"clusters", clusters()},
                    {"among_owned", int{partners_.sorts_owned_atoms()}},
                    {"periodic_axes", owned_.shape().periodic_axes},
                    {"cutoff", static_cast<float>(schedule_.cutoff)},
                    {"radius", static_cast<float>(schedule_.outer_radius)},
                    {"capacity", capacity_.entries},
                    {"mask_capacity", capacity_.masks},
                    {"outer", outer_},
                    {"inner", inner_},
                    {"masks", masks_},
                    {"outer_sizes", outer_sizes_},
                    {"reach_of_rows", reach_of_rows_}});
}

void PairList::add_prune(gpu::Plan& plan) const {
    domain_.launch(plan, gpu::Phase::prune, prune_->kernel("prune_pairs"), work_items(),
                   {{"clusters", clusters()},
                    {"radius", static_cast<float>(schedule_.inner_radius)},
                    {"capacity", capacity_.entries},
                    {"outer", outer_},
                    {"outer_sizes", outer_sizes_},
                    {"inner", inner_},
                    {"inner_sizes", inner_sizes_}});
}

}  // namespace tessera::search
