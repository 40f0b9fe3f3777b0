#pragma once

#include "kernels/formulas/triangle.h"
#include "kernels/sums.h"

/// Where an element of a triangle is among the nine sums of the virial.
INLINE int virial_row(int element) {
    return element <= ZZ ? element : element == YX ? 1 : 2;
}

INLINE int virial_column(int element) {
    return element <= ZZ ? element : element == ZY ? 1 : 0;
}

/// What a constraint adds to SUM_CONSTRAINT_ERRORS.
INLINE float squared_parts(float error) {
    const float parts = (float)ERROR_PARTS * error;
    return parts * parts;
}

/// Adds one element of a symmetric tensor.
INLINE void add_to_virial_sums(GLOBAL long* sums, int element, float value) {
    const int row = virial_row(element);
    const int column = virial_column(element);
    add_to_sum(sums, SUM_VIRIAL + 3 * row + column, value);
    if (row != column) add_to_sum(sums, SUM_VIRIAL + 3 * column + row, value);
}
