#pragma once

#include "model/box.h"

// Formulas and devices keep a symmetric tensor, a box or a strain as its lower triangle: six
// numbers in the order xx, yy, zz, yx, zx, zy.
namespace tessera {

template <class Real>
void store_triangle(const Matrix3& m, Real* triangle) {
    for (const double element : {m[0].x, m[1].y, m[2].z, m[1].x, m[2].x, m[2].y}) {
        *triangle++ = static_cast<Real>(element);
    }
}

template <class Real>
Matrix3 lower_matrix(const Real* t) {
    return {{{t[0], 0, 0}, {t[3], t[1], 0}, {t[4], t[5], t[2]}}};
}

template <class Real>
Matrix3 symmetric_matrix(const Real* t) {
    return {{{t[0], t[3], t[4]}, {t[3], t[1], t[5]}, {t[4], t[5], t[2]}}};
}

template <class Real>
Box box_from_triangle(const Real* triangle) {
    const Matrix3 rows = lower_matrix(triangle);
    return {rows[0], rows[1], rows[2]};
}

}  // namespace tessera
