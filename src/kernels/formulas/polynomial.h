#pragma once

typedef struct {
    real value;
    real slope;
} PolynomialValue;

/// `coefficients` has the highest power first, and at least two terms.
INLINE PolynomialValue polynomial_at(const real* coefficients, int terms, real x) {
    PolynomialValue result;
    result.slope = coefficients[0];
    result.value = coefficients[0] * x + coefficients[1];
    UNROLL
    for (int k = 2; k < terms; ++k) {
        result.slope = result.slope * x + result.value;
        result.value = result.value * x + coefficients[k];
    }
    return result;
}
