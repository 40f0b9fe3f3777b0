#include "reference/landscape.h"

#include "support/arithmetic.h"

namespace tessera::reference {

Survey HostLandscape::survey() {
    Evaluation evaluation = force_field_.compute(state_);
    forces_ = std::move(evaluation.forces);
    constraints_.project(state_, forces_);
    Survey survey{std::move(evaluation.potential)};
    for (int atom = 0; atom < size_of(forces_); ++atom) {
        const Vec3 force = forces_[atom];
        if (length(force) > survey.largest_force || std::isnan(length(force))) {
            survey.largest_force = length(force);
            survey.atom = atom;
        }
        survey.force_squared += dot(force, force);
        survey.force_along_stride += dot(force, state_.velocities[atom]);
        survey.force_along_earlier_force += dot(force, earlier_forces_[atom]);
        survey.stride_length = std::max(survey.stride_length, length(state_.velocities[atom]));
    }
    return survey;
}

bool HostLandscape::stride(double force_weight, double stride_weight) {
    origin_ = state_.positions;
    earlier_forces_ = forces_;
    for (int atom = 0; atom < size_of(forces_); ++atom) {
        state_.velocities[atom] =
            force_weight * forces_[atom] + stride_weight * state_.velocities[atom];
    }
    return take_stride();
}

bool HostLandscape::rescale_stride(double factor) {
    if (!origin_.empty()) state_.positions = origin_;
    for (Vec3& displacement : state_.velocities) displacement *= factor;
    return factor == 0 || take_stride();
}

bool HostLandscape::take_stride() {
    std::vector<Vec3> constrained = state_.velocities;
    if (!constraints_.constrain(state_, 1, constrained).failed.empty()) return false;
    for (int atom = 0; atom < size_of(constrained); ++atom) {
        state_.positions[atom] += constrained[atom];
    }
    state_.velocities = std::move(constrained);
    return true;
}

}  // namespace tessera::reference
