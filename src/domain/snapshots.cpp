#include "domain/snapshots.h"

#include <span>
#include <utility>

namespace tessera::domain {
namespace {

std::vector<Vec3> as_vectors(std::span<const float> components) {
    std::vector<Vec3> vectors;
    vectors.reserve(components.size() / 3);
    for (std::size_t x = 0; x < components.size(); x += 3)
        vectors.push_back({components[x], components[x + 1], components[x + 2]});
    return vectors;
}

}  // namespace

std::vector<float> Snapshots::take_unused() {
    const std::lock_guard lock(pool_->mutex);
    if (pool_->unused.empty()) return {};
    std::vector<float> array = std::move(pool_->unused.back());
    pool_->unused.pop_back();
    return array;
}

PendingState Snapshots::take(const Domain& domain, State rest, bool with_velocities) {
    const std::size_t floats = std::size_t{3} * domain.system_atoms;
    std::vector<float> taken = take_unused();
    taken.resize(with_velocities ? 2 * floats : floats);
    if (by_atom_.size() < taken.size()) by_atom_ = {domain.device, taken.size()};
    gpu::Plan plan;
    domain.launch(plan, gpu::Phase::output, domain.frame_kernel("order_atoms"), domain.system_atoms,
                  {{"by_atom", by_atom_},
                   {"atoms", domain.system_atoms},
                   {"with_velocities", int{with_velocities}}});
    domain.device.run(plan);
    by_atom_.read_into(taken);
    return [floats, pool = pool_, array = std::move(taken), state = std::move(rest)]() mutable {
        state.positions = as_vectors(std::span(array).first(floats));
        state.velocities = as_vectors(std::span(array).subspan(floats));
        const std::lock_guard lock(pool->mutex);
        pool->unused.push_back(std::move(array));
        return std::move(state);
    };
}

}  // namespace tessera::domain
