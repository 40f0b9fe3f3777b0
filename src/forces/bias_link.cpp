#include "forces/bias_link.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"

namespace tessera::forces {
namespace {

#include "kernels/forces/bias_records.h"

float4 bias_row(Vec3 vector, float fourth) {
    float4 row = to_float4(vector);
    row.w = fourth;
    return row;
}

}  // namespace

BiasLink::BiasLink(domain::Domain& domain, Bias& bias)
    : domain_(domain),
      bias_(bias),
      energy_sum_(domain.potential_sums.allocate_energy(bias_energy_term)),
      program_(domain.device.compile("forces/bias.cl", domain.constants())),
      atoms_(domain.device, domain.system_atoms),
      fetched_(domain.device, FETCHED_ATOMS + atoms_.size()),
      pushed_(domain.device, PUSHED_ATOMS + atoms_.size()),
      fetched_on_host_(domain.device, fetched_.size()),
      pushed_on_host_(domain.device, pushed_.size()) {}

/// Lists come in few sizes, so that one that keeps changing needs few plans.
int BiasLink::padded(std::size_t atoms) const {
    constexpr std::size_t fewest = 16;
    if (atoms == 0) return 0;
    return static_cast<int>(std::min(std::bit_ceil(std::max(atoms, fewest)), atoms_.size()));
}

gpu::Executable& BiasLink::fetcher(int count) {
    std::unique_ptr<gpu::Executable>& executable = fetchers_[count];
    if (executable) return *executable;
    gpu::Plan plan;
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("fetch_for_bias"), std::max(count, 1),
                   {{"count", count}, {"atoms", atoms_}, {"rows", fetched_}});
    plan.download(gpu::Phase::bonded, fetched_.range(0, FETCHED_ATOMS + count),
                  fetched_on_host_.from());
    executable = domain_.device.prepare(plan);
    return *executable;
}

gpu::Executable& BiasLink::pusher(int count, bool adds_virial, bool adds_energy, bool scales) {
    std::unique_ptr<gpu::Executable>& executable =
        pushers_[{count, adds_virial, adds_energy, scales}];
    if (executable) return *executable;
    gpu::Plan plan;
    plan.upload(gpu::Phase::bonded, pushed_on_host_.from(), pushed_.range(0, PUSHED_ATOMS + count));
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("scale_by_bias"),
                   scales ? domain_.atoms.owned_slots : 0, {{"rows", pushed_}});
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("push_by_bias"), std::max(count, 1),
                   {{"count", count},
                    {"adds_virial", adds_virial ? 1 : 0},
                    {"adds_energy", adds_energy ? 1 : 0},
                    {"energy_sum", energy_sum_},
                    {"rows", pushed_}});
    executable = domain_.device.prepare(plan);
    return *executable;
}

void BiasLink::fetch(std::int64_t step) {
    is_fetching_ = !bias_.has_seen(step);
    has_met_halt_ = false;
    if (!is_fetching_) return;
    const std::vector<int>& atoms = bias_.request(step).atoms;
    const int count = padded(atoms.size());
    if (count > 0 && atoms != listed_) {
        std::vector<int> list = listed_ = atoms;
        list.resize(count, NO_ATOM);
        atoms_.write(list);
    }
    positions_.resize(atoms.size());
    fetcher(count).run();
    domain_.device.set_mark();
}

void BiasLink::show(const Potential* unbiased) {
    if (!std::exchange(is_fetching_, false)) return;
    domain_.device.wait_for_mark();
    const std::span<float4> rows = fetched_on_host_.values();
    // Only its owner has bits in an atom's position, so a sum of integers copies it exactly.
    const std::span<float4> shared = rows.subspan(FETCHED_HALT, 1 + positions_.size());
    domain_.ranks.sum(std::span(reinterpret_cast<std::int64_t*>(shared.data()),
                                shared.size_bytes() / sizeof(std::int64_t)));
    has_met_halt_ = std::bit_cast<int>(rows[FETCHED_HALT].x) != RUNNING;
    if (has_met_halt_) return;
    std::ranges::transform(shared.subspan(1), positions_.begin(),
                           [](const float4& row) { return to_vec3(row); });
    const Box box = {to_vec3(rows[FETCHED_BOX]), to_vec3(rows[FETCHED_BOX + 1]),
                     to_vec3(rows[FETCHED_BOX + 2])};
    bias_.see(box, positions_, unbiased);
}

// The last upload is over: the host has since waited for a later fetch, or for the whole device.
void BiasLink::push(const StepWorkload& workload) {
    const Bias::Response& response = bias_.response();
    const int count = padded(response.atoms.size());
    const bool scales = response.scale != 1, is_root = domain_.ranks.is_root();
    if (has_met_halt_ || (count == 0 && !scales && !workload.virial)) return;

    const std::span<float4> rows = pushed_on_host_.values();
    rows[PUSHED_VIRIAL] = bias_row(response.virial[0], static_cast<float>(response.energy));
    rows[PUSHED_VIRIAL + 1] = bias_row(response.virial[1], static_cast<float>(response.scale));
    rows[PUSHED_VIRIAL + 2] = bias_row(response.virial[2], 0);
    for (int index = 0; index < count; ++index) {
        rows[PUSHED_ATOMS + index] =
            index < size_of(response.atoms)
                ? bias_row(response.forces[index], std::bit_cast<float>(response.atoms[index]))
                : bias_row({}, std::bit_cast<float>(int{NO_ATOM}));
    }
    pusher(count, is_root && workload.virial, is_root && workload.energies, scales).run();
}

}  // namespace tessera::forces
