#include "domain/snapshots.h"

#include <utility>

#include "domain/layout.h"

namespace tessera::domain {
namespace {

template <class T>
void read_first(const gpu::Buffer<T>& buffer, int count, std::vector<T>& values) {
    values.resize(count);
    if (count > 0) buffer.read_into(values);
}

std::vector<Vec3> by_atom(const std::vector<float4>& by_slot, const std::vector<int>& slots) {
    std::vector<Vec3> values;
    if (by_slot.empty()) return values;
    values.reserve(slots.size());
    for (const int slot : slots) values.push_back(to_vec3(by_slot[slot]));
    return values;
}

}  // namespace

Snapshots::Arrays Snapshots::take_unused() {
    const std::lock_guard lock(pool_->mutex);
    if (pool_->unused.empty()) return {};
    Arrays arrays = std::move(pool_->unused.back());
    pool_->unused.pop_back();
    return arrays;
}

PendingState Snapshots::take(const Domain& domain, State rest, bool with_velocities) {
    const LocalAtoms& atoms = domain.atoms;
    Arrays taken = take_unused();
    read_first(atoms.positions, atoms.owned_slots, taken.positions);
    read_first(atoms.velocities, with_velocities ? atoms.owned_slots : 0, taken.velocities);
    read_first(atoms.slot_of_atom, domain.system_atoms, taken.slot_of_atom);
    return [pool = pool_, arrays = std::move(taken), state = std::move(rest)]() mutable {
        state.positions = by_atom(arrays.positions, arrays.slot_of_atom);
        state.velocities = by_atom(arrays.velocities, arrays.slot_of_atom);
        const std::lock_guard lock(pool->mutex);
        pool->unused.push_back(std::move(arrays));
        return std::move(state);
    };
}

}  // namespace tessera::domain
