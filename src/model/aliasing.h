#pragma once

#include <functional>
#include <vector>

#include "model/mesh_window.h"
#include "model/system.h"

namespace tessera {

/// The share of the squared charges that is in rigid water.
double share_of_water(const System& system);

/// The mean squared force error that one axis of a grid causes, up to a factor that is the same for
/// every mesh of a system. It is Hockney and Eastwood's error for forces that are gradients of the
/// window, to first order in the aliases, with each wave weighted as in condensed matter.
class AliasingEstimate {
public:
    /// `spectrum` is the share of a wave that the mesh carries.
    AliasingEstimate(const MeshWindow& window, const std::function<double(double)>& spectrum,
                     double highest_wave_number, double water_share);

    /// `spacing` is along the box vector, and `skew` is that vector's length over the box's height.
    double operator()(double spacing, double skew) const;

private:
    /// The squared errors, as shares, of a wave with some angle per cell.
    struct Leak {
        double bias = 0;   // of the wave itself
        double alias = 0;  // what passes between it and its aliases

        // The same, times the two terms by which an alias's squared angle exceeds the wave's.
        double offset = 0, cross = 0;
    };

    static Leak leak_at(const MeshWindow& window, double angle, double modulus);
    Leak leak_near(double angle) const;

    double wave_step_;
    double water_share_;
    std::vector<double> powers_;  // by wave number
    std::vector<Leak> leaks_;     // by angle
};

}  // namespace tessera
