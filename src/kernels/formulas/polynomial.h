#pragma once

/// A function's value and derivative at a point.
typedef struct {
    real value, slope;
} Curve;

/// `coefficients` has the lowest power first.
INLINE Curve polynomial_at(const real* coefficients, int degree, real x) {
    Curve curve;
    curve.value = coefficients[degree];
    curve.slope = 0;
    UNROLL
    for (int power = degree - 1; power >= 0; --power) {
        curve.slope = curve.slope * x + curve.value;
        curve.value = curve.value * x + coefficients[power];
    }
    return curve;
}
