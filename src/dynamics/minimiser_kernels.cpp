#include "dynamics/minimiser_kernels.h"

#include <bit>
#include <limits>

namespace tessera::dynamics {

using gpu::Phase;

MinimiserKernels::MinimiserKernels(const domain::Domain& domain, const Constraints& constraints,
                                   const Settings& settings)
    : domain_(domain),
      constraints_(constraints),
      sums_(domain.device, FORCE_NORM_SUMS),
      pulls_(domain.device, domain.atoms.slots),
      planned_(domain.device, domain.atoms.slots),
      earlier_pulls_(domain.device, settings.integrator == Integrator::conjugate_gradient
                                        ? domain.system_atoms
                                        : 0),
      extremes_(domain.device, 1),
      outcome_(domain.device, 1),
      program_(domain.device.compile("dynamics/minimiser.cl", domain.constants())) {}

ForceNorms MinimiserKernels::evaluate(Potential potential) const {
    const domain::LocalAtoms& atoms = domain_.atoms;
    constexpr int last_atom = std::numeric_limits<int>::max();
    extremes_.write_one({0, 0, last_atom});
    gpu::Plan plan;
    domain_.launch(plan, Phase::update, program_->kernel("gather_pulls"), atoms.owned_slots,
                   {{"pulls", pulls_}});
    constexpr double virial_factor = -0.5;
    constraints_.groups.add_measure(plan, pulls_, virial_factor);
    constraints_.add_constrain(plan, {.rates = pulls_,
                                      .status = domain_.status,
                                      .virial_factor = virial_factor,
                                      .measures = true});
    domain_.launch(plan, Phase::update, program_->kernel("evaluate"), atoms.owned_slots,
                   {{"pulls", pulls_},
                    {"earlier_pulls", earlier_pulls_},
                    {"sums", sums_},
                    {"extremes", extremes_},
                    {"displacement", displacement_}});
    domain_.launch(plan, Phase::update, program_->kernel("find_strongest"), atoms.owned_slots,
                   {{"pulls", pulls_}, {"extremes", extremes_}});
    domain_.device.run(plan);
    if (!constraints_.groups.empty()) {
        const Potential of_constraints = domain_.potential_sums.take_potential(domain_.ranks);
        potential.virial += of_constraints.virial;
        potential.constraint_errors = of_constraints.constraint_errors;
    }

    // The force and its atom's index share one word, so one maximum over the ranks finds both.
    const Extremes own = extremes_.read_one();
    std::array<std::int64_t, 2> highest = {
        std::int64_t{own.force_bits} << 32 | (last_atom - own.atom), own.displacement_bits};
    domain_.ranks.maximum(highest);
    const std::vector<double> sums = sums_.take(domain_.ranks);
    return {.potential = std::move(potential),
            .largest_force = std::bit_cast<float>(static_cast<int>(highest[0] >> 32)),
            .atom = (last_atom - static_cast<int>(highest[0] & last_atom)) % domain_.system_atoms,
            .force_squared = sums[SUM_FORCE_SQUARED],
            .force_along_displacement = sums[SUM_ALONG_DISPLACEMENT],
            .force_along_earlier_force = sums[SUM_ALONG_EARLIER_FORCE],
            .displacement_length = std::bit_cast<float>(static_cast<int>(highest[1]))};
}

bool MinimiserKernels::move(bool retreats, double force_weight, double displacement_weight) {
    const domain::LocalAtoms& atoms = domain_.atoms;
    const int exact_in_float = 1 << 24;
    if (force_weight != 0 && earlier_pulls_.size() > 0)
        displacement_ = displacement_ % exact_in_float + 1;
    gpu::Plan planning;
    domain_.launch(planning, Phase::update, program_->kernel("plan_displacement"),
                   atoms.owned_slots,
                   {{"pulls", pulls_},
                    {"earlier_pulls", earlier_pulls_},
                    {"planned", planned_},
                    {"retreats", retreats ? 1 : 0},
                    {"force_weight", static_cast<float>(force_weight)},
                    {"displacement_weight", static_cast<float>(displacement_weight)},
                    {"displacement", displacement_}});
    domain_.halo->add_share_positions(planning);
    const bool stays = force_weight == 0 && displacement_weight == 0;
    if (!stays) {
        planning.clear(Phase::update, outcome_.all());
        constraints_.add_constrain(planning, {planned_, outcome_, 1});
    }
    domain_.device.run(planning);
    if (stays) return true;
    if (domain_.ranks.any(outcome_.read_one().halt != RUNNING)) return false;

    gpu::Plan taking;
    domain_.launch(taking, Phase::update, program_->kernel("take_displacement"), atoms.owned_slots,
                   {{"planned", planned_}});
    domain_.device.run(taking);
    return true;
}

}  // namespace tessera::dynamics
