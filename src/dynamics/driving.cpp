#include "dynamics/driving.h"

#include <algorithm>
#include <cmath>

#include "model/driving.h"
#include "model/triangles.h"
#include "support/arithmetic.h"

namespace tessera::dynamics {
namespace {

DrivingParameters driving_parameters(const System& system, const Settings& settings) {
    const DrivingSettings& driving = settings.driving;
    DrivingParameters parameters{.cosine_acceleration =
                                     static_cast<float>(driving.cosine_acceleration)};
    std::ranges::transform(group_accelerations(system, settings), parameters.acceleration,
                           [](Vec3 acceleration) { return to_float4(acceleration); });
    store_triangle(driving.box_rates, parameters.box_rates);
    store_triangle(std::ldexp(settings.time_step, BOX_MOVE_BITS) * driving.box_rates,
                   parameters.box_moves);
    return parameters;
}

}  // namespace

int slots_per_summing_item(const domain::Domain& domain) {
    // A lone work-item adds to the sums by itself, so it should cover many slots.
    return domain.device.capabilities().team_size == 1 ? 256 : 4;
}

int summing_items(const domain::Domain& domain) {
    return round_up(divide_up(domain.atoms.owned_slots, slots_per_summing_item(domain)),
                    domain.device.capabilities().team_size);
}

Driving::Driving(const domain::Domain& domain, const System& system, const Settings& settings)
    : domain_(domain),
      settings_(settings.driving),
      has_frozen_(!system.frozen_axes.empty()),
      parameters_(domain.device, std::vector{driving_parameters(system, settings)}),
      streaming_(domain.device, 1) {
    if (settings_.has_flow() || settings_.cosine_acceleration != 0)
        total_.emplace(domain, sums_.emplace(domain.device, STREAMING_SUMS));
    if (!sums_ && !settings_.deforms()) return;
    program_ = domain.device.compile(
        "dynamics/driving.cl",
        gpu::Constants().set("SLOTS_PER_ITEM", slots_per_summing_item(domain)));
}

gpu::Constants Driving::constants() const {
    return gpu::Constants().set("HAS_FROZEN", has_frozen_).set("HAS_FLOW", settings_.has_flow());
}

void Driving::add_fit_streaming(gpu::Plan& plan) const {
    if (!sums_) return;
    domain_.launch(plan, gpu::Phase::update, program_->kernel("sum_streaming"),
                   summing_items(domain_), {{"sums", *sums_}});
    total_->add(plan);
    domain_.launch(plan, gpu::Phase::update, program_->kernel("fit_streaming"), 1,
                   {{"sums", *sums_}, {"streaming", streaming_}});
}

void Driving::add_move_box(gpu::Plan& plan, int step_offset) const {
    if (!settings_.deforms()) return;
    domain_.launch(
        plan, gpu::Phase::update, program_->kernel("move_box"), 1,
        {{"driving", parameters_}, {"streaming", streaming_}, {"step_offset", step_offset}});
}

}  // namespace tessera::dynamics
