#pragma once

#include "model/simulation.h"

namespace tessera {

/// The potential around the present positions. Forces are those left after constraints, and a
/// product of two per-atom vectors is summed over all atoms.
struct Survey {
    Potential potential;
    double largest_force = 0;
    int atom = 0;  // that has it
    double force_squared = 0;
    double force_along_stride = 0;
    double force_along_earlier_force = 0;  // the force where the stride began
    double stride_length = 0;              // the furthest that it moved an atom
};

/// The per-atom work of a minimiser: it moves a simulation's positions in strides, and keeps the
/// last stride in place of the velocities. A stride that breaks a constraint is remembered but not
/// taken, and returns false.
class Landscape {
public:
    virtual ~Landscape() = default;

    /// The relative rounding error of a position or an energy.
    virtual double resolution() const = 0;

    virtual Survey survey() = 0;

    /// Right after a survey: moves on by force_weight * force + stride_weight * the last stride.
    virtual bool stride(double force_weight, double stride_weight) = 0;

    /// Takes the last stride back, and takes `factor` times it instead.
    virtual bool rescale_stride(double factor) = 0;
};

}  // namespace tessera
