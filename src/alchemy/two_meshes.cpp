#include "alchemy/two_meshes.h"

#include <algorithm>

namespace tessera::alchemy {
namespace {

constexpr int mixed_sums = 10;  // the virial and the energy

EnergyTerm term_of(LambdaPart part) {
    return part == LambdaPart::coulomb ? energy_term::coulomb_reciprocal
                                       : energy_term::lj_reciprocal;
}

}  // namespace

TwoMeshes::TwoMeshes(domain::Domain& domain, const System& in_a, const System& in_b,
                     const Settings& settings, LambdaPart part, const MakeMesh& make_mesh)
    : domain_(domain),
      part_(part),
      domains_{domain.with_results_apart(), domain.with_results_apart()},
      meshes_{make_mesh(domains_[0], in_a, settings), make_mesh(domains_[1], in_b, settings)},
      mesh_energy_sum_(domains_[0].potential_sums.allocate_energy(term_of(part))),
      energy_sum_(domain.potential_sums.allocate_energy(term_of(part))),
      slope_sum_(domain.potential_sums.allocate_linear_slope(part)),
      program_(domain.device.compile("alchemy/two_meshes.cl", domain.constants())) {}

void TwoMeshes::add_after_sort(gpu::Plan& plan) const {
    for (const auto& mesh : meshes_) mesh->add_after_sort(plan);
}

void TwoMeshes::add_start(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    for (const auto& mesh : meshes_) mesh->add_start(plan, workload, step_offset);
}

void TwoMeshes::add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    for (const auto& mesh : meshes_) mesh->add_finish(plan, workload, step_offset);
    domain_.launch(plan, gpu::Phase::gather, program_->kernel("mix_meshes"),
                   std::max(domain_.atoms.owned_slots, mixed_sums),
                   {{"forces_a", domains_[0].atoms.forces},
                    {"forces_b", domains_[1].atoms.forces},
                    {"sums_a", domains_[0].potential_sums},
                    {"sums_b", domains_[1].potential_sums},
                    {"mesh_energy_sum", mesh_energy_sum_},
                    {"part", static_cast<int>(part_)},
                    {"energy_sum", energy_sum_},
                    {"slope_sum", slope_sum_}});
}

int TwoMeshes::message_rounds() const {
    return meshes_[0]->message_rounds() + meshes_[1]->message_rounds();
}

mpi::Traffic TwoMeshes::traffic() const {
    return meshes_[0]->traffic() + meshes_[1]->traffic();
}

}  // namespace tessera::alchemy
