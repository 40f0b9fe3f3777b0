#pragma once

// Lets the headers in kernels/formulas compile as double-precision C++. Include it before them, in
// a block of its own so that formatting keeps the order.
// Like the formulas, it declares its names in the global namespace.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "model/vec3.h"

#define INLINE inline
#define REAL(literal) literal
#define CONSTANT inline constexpr
#define GLOBAL
#define LOCAL
#define RESTRICT
#define UNROLL
#define NO_UNROLL

using real = double;
using real3 = tessera::Vec3;
using uint = std::uint32_t;
using ulong = std::uint64_t;

using std::clamp;
using std::max;
using std::min;

constexpr real3 make_real3(real x, real y, real z) {
    return {x, y, z};
}

inline real rsqrt(real value) {
    return 1 / std::sqrt(value);
}

inline real fast_rsqrt(real value) {
    return rsqrt(value);
}

inline real fast_log(real value) {
    return std::log(value);
}

inline real fast_sin(real value) {
    return std::sin(value);
}

inline real fast_cos(real value) {
    return std::cos(value);
}

constexpr real fast_reciprocal(real value) {
    return 1 / value;
}

constexpr uint mul_hi(uint first, uint second) {
    return static_cast<uint>((std::uint64_t{first} * second) >> 32);
}
