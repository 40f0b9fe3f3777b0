#pragma once

enum { XX, YY, ZZ, YX, ZX, ZY, TRIANGLE_SIZE };

/// The lower triangle of a matrix that is symmetric (a tensor) or zero above its diagonal (a box,
/// whose rows are its vectors, or a strain).
typedef struct {
    real at[TRIANGLE_SIZE];
} Triangle;

INLINE Triangle zero_triangle() {
    const Triangle zero = {{0, 0, 0, 0, 0, 0}};
    return zero;
}

INLINE real triangle_trace(Triangle matrix) {
    return matrix.at[XX] + matrix.at[YY] + matrix.at[ZZ];
}

INLINE real triangle_volume(Triangle box) {
    return box.at[XX] * box.at[YY] * box.at[ZZ];
}

/// Adds weight * other.
INLINE void add_triangle(Triangle* sum, real weight, Triangle other) {
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) sum->at[i] += weight * other.at[i];
}

/// Adds a (x) b, for sums that are symmetric as a whole.
INLINE void add_outer_product(Triangle* sum, real3 a, real3 b) {
    sum->at[XX] += a.x * b.x;
    sum->at[YY] += a.y * b.y;
    sum->at[ZZ] += a.z * b.z;
    sum->at[YX] += a.y * b.x;
    sum->at[ZX] += a.z * b.x;
    sum->at[ZY] += a.z * b.y;
}

/// A row vector times a matrix that is zero above its diagonal.
INLINE real3 times_lower(real3 row, Triangle m) {
    return make_real3(row.x * m.at[XX] + row.y * m.at[YX] + row.z * m.at[ZX],
                      row.y * m.at[YY] + row.z * m.at[ZY], row.z * m.at[ZZ]);
}

INLINE Triangle lower_product(Triangle a, Triangle b) {
    const real3 y = times_lower(make_real3(a.at[YX], a.at[YY], 0), b);
    const real3 z = times_lower(make_real3(a.at[ZX], a.at[ZY], a.at[ZZ]), b);
    const Triangle product = {{a.at[XX] * b.at[XX], y.y, z.z, y.x, z.x, z.y}};
    return product;
}

INLINE Triangle lower_inverse(Triangle m) {
    const real x = 1 / m.at[XX];
    const real y = 1 / m.at[YY];
    const real z = 1 / m.at[ZZ];
    const Triangle inverse = {{x, y, z, -m.at[YX] * x * y,
                               (m.at[YX] * m.at[ZY] * y - m.at[ZX]) * x * z, -m.at[ZY] * y * z}};
    return inverse;
}

/// Solves three linear equations, whose matrix has the columns a, b and c, by Cramer's rule.
INLINE real3 solve_columns(real3 a, real3 b, real3 c, real3 right_side) {
    const real3 normal = cross(b, c);
    const real3 turned = cross(a, right_side);
    return make_real3(dot(right_side, normal), dot(turned, c), -dot(turned, b)) *
           fast_reciprocal(dot(a, normal));
}
