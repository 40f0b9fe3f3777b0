#pragma once

#include <limits>

#include "model/simulation.h"
#include "reference/constraints.h"
#include "reference/force_field.h"

namespace tessera::reference {

/// Moves the positions of `state`.
class HostMinimiserBackend : public MinimiserBackend {
public:
    HostMinimiserBackend(ForceField& force_field, const Constraints& constraints, State& state)
        : force_field_(force_field),
          constraints_(constraints),
          state_(state),
          earlier_forces_(state.positions.size()) {}

    double resolution() const override { return 100 * std::numeric_limits<double>::epsilon(); }
    ForceNorms evaluate() override;
    bool displace(double force_weight, double displacement_weight) override;
    bool rescale_displacement(double factor) override;

private:
    bool take_displacement();

    ForceField& force_field_;
    const Constraints& constraints_;
    State& state_;
    std::vector<Vec3> forces_, earlier_forces_;
    std::vector<Vec3> origin_;  // of the displacement; empty before the first
};

}  // namespace tessera::reference
