#pragma once

#include <algorithm>

#include "model/vec3.h"

namespace tessera {

/// A periodic cell in GROMACS's form: a along x, b in the xy plane, and no vector leaning by more
/// than half of an earlier one.
struct Box {
    Vec3 a, b, c;

    /// Between walls there are no images along c. Files do not say so: see SlabSettings::bounded().
    bool is_periodic_in_z = true;

    static Box rectangular(double x, double y, double z) {
        return {{x, 0, 0}, {0, y, 0}, {0, 0, z}};
    }

    Vec3 diagonal() const { return {a.x, b.y, c.z}; }
    double volume() const { return a.x * b.y * c.z; }
    bool is_triclinic() const { return b.x != 0 || c.x != 0 || c.y != 0; }

    /// The vector between images along c. Between walls it is longer than any separation.
    Vec3 period_c() const { return is_periodic_in_z ? c : Vec3{0, 0, 1e9}; }

    Vec3 cartesian(Vec3 fraction) const { return fraction.x * a + fraction.y * b + fraction.z * c; }

    Vec3 fractional(Vec3 position) const {
        const double z = position.z / c.z;
        const double y = (position.y - z * c.y) / b.y;
        return {(position.x - z * c.x - y * b.x) / a.x, y, z};
    }

    /// The nearest image of a separation that is shorter than half the smallest diagonal element.
    Vec3 nearest_image(Vec3 separation) const {
        if (is_periodic_in_z) separation -= std::rint(separation.z / c.z) * c;
        separation -= std::rint(separation.y / b.y) * b;
        return separation - std::rint(separation.x / a.x) * a;
    }

    /// The image of a position inside the brick that the diagonal spans.
    Vec3 wrapped(Vec3 position) const {
        if (is_periodic_in_z) position -= std::floor(position.z / c.z) * c;
        position -= std::floor(position.y / b.y) * b;
        return position - std::floor(position.x / a.x) * a;
    }

    /// The longest cut-off that GROMACS accepts: no two images of an atom are then within it.
    double longest_cutoff() const {
        const Vec3 third = period_c();
        const double half_vector = 0.5 * std::min({length(a), length(b), length(third)});
        return std::min({half_vector, a.x, b.y - std::abs(third.y), third.z});
    }

    bool operator==(const Box&) const = default;
};

}  // namespace tessera
