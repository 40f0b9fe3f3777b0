#include "alchemy/lambda_driver.h"

#include <algorithm>
#include <utility>

#include "support/arithmetic.h"

namespace tessera::alchemy {
namespace {

std::vector<Lambdas> path_of(const FreeEnergySettings& settings) {
    if (!settings.states.empty()) return settings.states;
    std::vector<Lambdas> ends(2);
    ends.back().values.fill(1);
    return ends;
}

}  // namespace

LambdaDriver::LambdaDriver(domain::Domain& domain, FreeEnergySettings settings,
                           gpu::Buffer<AtomStates> atom_states,
                           const std::optional<gpu::Buffer<float>>& mesh_charges)
    : domain_(domain),
      settings_(std::move(settings)),
      atom_states_(std::move(atom_states)),
      templates_(mesh_charges ? size_of(atom_states_) : 0),
      mesh_charges_(mesh_charges ? *mesh_charges : gpu::Buffer<float>(domain.device, 1)),
      path_(domain.device, in_floats(path_of(settings_))),
      start_(domain.device, 1) {
    if (templates_ > 0 || settings_.lambda_per_step != 0)
        program_ = domain.device.compile("alchemy/lambda.cl", {});
    declare_lambda(domain.parameters, settings_, [this](const FreeEnergySettings& moved) {
        settings_ = moved;
        store_lambdas();
    });
}

void LambdaDriver::start_from(const State& start) {
    first_step_ = start.step;
    store_lambdas();
}

void LambdaDriver::store_lambdas() const {
    domain_.potential_sums.follow_lambda(settings_);
    domain_.lambdas.write(in_floats({lambdas_at(settings_, first_step_)}));
    start_.write_one(static_cast<float>(progress_at(settings_, 0)));
    if (templates_ == 0) return;
    gpu::Plan plan;
    domain_.launch(plan, gpu::Phase::spread, program_->kernel("set_mesh_charges"), templates_,
                   {{"atom_states", atom_states_},
                    {"templates", templates_},
                    {"mesh_charges", mesh_charges_}});
    domain_.device.run(plan);
}

void LambdaDriver::add_parameters(gpu::Plan& plan, int step_offset) const {
    if (settings_.lambda_per_step == 0) return;
    domain_.launch(plan, gpu::Phase::update, program_->kernel("grow_lambdas"),
                   std::max(templates_, lambda_part_count),
                   {{"path_lambdas", path_},
                    {"rows", size_of(path_) / lambda_part_count},
                    {"is_bounded", settings_.states.empty() ? 0 : 1},
                    {"start", start_},
                    {"per_step", static_cast<float>(settings_.lambda_per_step)},
                    {"step_offset", step_offset},
                    {"atom_states", atom_states_},
                    {"templates", templates_},
                    {"mesh_charges", mesh_charges_}});
}

}  // namespace tessera::alchemy
