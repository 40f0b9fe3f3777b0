#pragma once

// The constraints of a rigid water. `real` may be a vector of waters, so nothing here branches or
// applies an operator to a real3. The includer defines Solved, the type of a comparison of reals.

INLINE real3 sum_of(real3 one, real3 other) {
    return make_real3(one.x + other.x, one.y + other.y, one.z + other.z);
}

INLINE real3 difference_of(real3 one, real3 other) {
    return make_real3(one.x - other.x, one.y - other.y, one.z - other.z);
}

INLINE real3 scaled(real factor, real3 vector) {
    return make_real3(factor * vector.x, factor * vector.y, factor * vector.z);
}

/// start + amount * direction
INLINE real3 moved_along(real3 start, real amount, real3 direction) {
    return make_real3(start.x + amount * direction.x, start.y + amount * direction.y,
                      start.z + amount * direction.z);
}

INLINE real3 unit_vector(real3 vector) {
    return scaled(fast_rsqrt(dot(vector, vector)), vector);
}

/// A square root that clears `solved` if an impossible geometry makes its argument negative.
INLINE real checked_root(real squared, Solved* solved) {
    *solved = *solved && squared > 0;
    return squared * fast_rsqrt(fmax(squared, REAL(1e-30)));
}

/// SETTLE, in the notation of Miyamoto and Kollman (J. Comput. Chem. 13, 952): a is the oxygen,
/// and 0, 1, 2 and 3 are the old, the unconstrained, the tilted and the final triangle. The arrays
/// are those of a RigidGroup.
INLINE Solved settle(const real3* arm, const real* lengths, const real* inverse_mass, real time,
                     real3* velocity) {
    Solved solved = lengths[2] > 0;
    const real mass_ratio = inverse_mass[0] * fast_reciprocal(inverse_mass[1]);
    const real hydrogen_share = mass_ratio * fast_reciprocal(1 + 2 * mass_ratio);
    const real rc = lengths[2] / 2;
    const real height = checked_root(lengths[0] * lengths[0] - rc * rc, &solved);
    const real ra = 2 * hydrogen_share * height;
    const real rb = height - ra;

    const real3 to_b = moved_along(arm[0], time, difference_of(velocity[1], velocity[0]));
    const real3 to_c = moved_along(arm[1], time, difference_of(velocity[2], velocity[0]));
    const real3 a1 = scaled(-hydrogen_share, sum_of(to_b, to_c));
    const real3 z = unit_vector(cross(arm[0], arm[1]));
    const real3 x = unit_vector(cross(a1, z));
    const real3 y = cross(z, x);
    const real3 b = sum_of(a1, to_b), c = sum_of(a1, to_c);
    const real3 b0 = make_real3(dot(x, arm[0]), dot(y, arm[0]), 0);
    const real3 c0 = make_real3(dot(x, arm[1]), dot(y, arm[1]), 0);
    const real3 b1 = make_real3(dot(x, b), dot(y, b), dot(z, b));
    const real3 c1 = make_real3(dot(x, c), dot(y, c), dot(z, c));

    const real sin_phi = dot(z, a1) * fast_reciprocal(ra);
    const real cos_phi = checked_root(1 - sin_phi * sin_phi, &solved);
    const real sin_psi = (b1.z - c1.z) * fast_reciprocal(2 * rc * cos_phi);
    const real b2_x = -rc * checked_root(1 - sin_psi * sin_psi, &solved);
    const real b2_y = -rb * cos_phi - rc * sin_psi * sin_phi;
    const real c2_y = -rb * cos_phi + rc * sin_psi * sin_phi;

    const real alpha = b2_x * (b0.x - c0.x) + b0.y * b2_y + c0.y * c2_y;
    const real beta = b2_x * (c0.y - b0.y) + b0.x * b2_y + c0.x * c2_y;
    const real gamma = b0.x * b1.y - b1.x * b0.y + c0.x * c1.y - c1.x * c0.y;
    const real norm = alpha * alpha + beta * beta;
    const real sin_theta = (alpha * gamma - beta * checked_root(norm - gamma * gamma, &solved)) *
                           fast_reciprocal(norm);
    const real cos_theta = checked_root(1 - sin_theta * sin_theta, &solved);

    const real3 b_change = scaled(fast_reciprocal(time),
                                  moved_along(scaled(b2_x * sin_theta + b2_y * cos_theta - b1.y, y),
                                              b2_x * cos_theta - b2_y * sin_theta - b1.x, x));
    const real3 c_change = scaled(
        fast_reciprocal(time), moved_along(scaled(-b2_x * sin_theta + c2_y * cos_theta - c1.y, y),
                                           -b2_x * cos_theta - c2_y * sin_theta - c1.x, x));
    velocity[0] = moved_along(velocity[0], -mass_ratio, sum_of(b_change, c_change));
    velocity[1] = sum_of(velocity[1], b_change);
    velocity[2] = sum_of(velocity[2], c_change);
    return solved;
}
