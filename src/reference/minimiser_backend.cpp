#include "reference/minimiser_backend.h"

#include "support/arithmetic.h"

namespace tessera::reference {

ForceNorms HostMinimiserBackend::evaluate() {
    Evaluation evaluation = force_field_.compute(state_);
    if (!evaluation.obstacle.empty()) throw BlowUp(evaluation.obstacle, state_);
    forces_ = std::move(evaluation.forces);
    constraints_.hold_frozen(forces_);
    evaluation.potential.virial +=
        -0.5 * constraints_.project(state_, forces_, Rates::displacements_or_forces);
    constraints_.hold_frozen(forces_);
    evaluation.potential.constraint_errors = constraints_.squared_errors(state_);
    ForceNorms norms{std::move(evaluation.potential)};
    for (int atom = 0; atom < size_of(forces_); ++atom) {
        const Vec3 force = forces_[atom];
        if (length(force) > norms.largest_force || std::isnan(length(force))) {
            norms.largest_force = length(force);
            norms.atom = atom;
        }
        norms.force_squared += dot(force, force);
        norms.force_along_displacement += dot(force, state_.velocities[atom]);
        norms.force_along_earlier_force += dot(force, earlier_forces_[atom]);
        norms.displacement_length =
            std::max(norms.displacement_length, length(state_.velocities[atom]));
    }
    return norms;
}

bool HostMinimiserBackend::displace(double force_weight, double displacement_weight) {
    origin_ = state_.positions;
    earlier_forces_ = forces_;
    for (int atom = 0; atom < size_of(forces_); ++atom) {
        state_.velocities[atom] =
            force_weight * forces_[atom] + displacement_weight * state_.velocities[atom];
    }
    return take_displacement();
}

bool HostMinimiserBackend::rescale_displacement(double factor) {
    if (!origin_.empty()) state_.positions = origin_;
    for (Vec3& displacement : state_.velocities) displacement *= factor;
    return factor == 0 || take_displacement();
}

bool HostMinimiserBackend::take_displacement() {
    std::vector<Vec3> constrained = state_.velocities;
    if (!constraints_.constrain(state_, 1, constrained, Rates::displacements_or_forces)
             .failed.empty())
        return false;
    constraints_.hold_frozen(constrained);
    for (int atom = 0; atom < size_of(constrained); ++atom) {
        state_.positions[atom] += constrained[atom];
    }
    state_.velocities = std::move(constrained);
    return true;
}

}  // namespace tessera::reference
