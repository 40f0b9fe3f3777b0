// Loads and stores the formulas' structs in device memory.
#pragma once

#include "kernels/box.h"
#include "kernels/dynamics/records.h"
#include "kernels/formulas/motion.h"

INLINE Triangle load_triangle(GLOBAL const float* from) {
    const Triangle triangle = {{from[XX], from[YY], from[ZZ], from[YX], from[ZX], from[ZY]}};
    return triangle;
}

INLINE void store_triangle(GLOBAL float* to, Triangle triangle) {
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) to[i] = triangle.at[i];
}

INLINE Triangle box_triangle(GLOBAL const DeviceBox* box) {
    const Triangle triangle = {{box->a.x, box->b.y, box->c.z, box->b.x, box->c.x, box->c.y}};
    return triangle;
}

INLINE void store_box_triangle(GLOBAL DeviceBox* box, Triangle t) {
    store_box(box, make_float3(t.at[XX], 0.0f, 0.0f), make_float3(t.at[YX], t.at[YY], 0.0f),
              make_float3(t.at[ZX], t.at[ZY], t.at[ZZ]));
}

INLINE void store_vector(float* to, float3 vector) {
    to[0] = vector.x;
    to[1] = vector.y;
    to[2] = vector.z;
}

INLINE void store_motion(MotionSums sums, float* values) {
    values[COM_MASS] = sums.mass;
    store_vector(values + COM_MOMENTUM, sums.momentum);
    store_vector(values + COM_FIRST_MOMENT, sums.first_moment);
    store_vector(values + COM_ANGULAR_MOMENTUM, sums.angular_momentum);
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i)
        values[COM_SECOND_MOMENT + i] = sums.second_moment.at[i];
}

// A total is a (high, low) pair from take_sum(); coupling needs only the high part.

INLINE float3 total_vector(GLOBAL const float2* totals) {
    return make_float3(totals[0].x, totals[1].x, totals[2].x);
}

INLINE Triangle total_triangle(GLOBAL const float2* totals) {
    Triangle triangle;
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) triangle.at[i] = totals[i].x;
    return triangle;
}

INLINE MotionSums total_motion(GLOBAL const float2* totals) {
    const MotionSums sums = {totals[COM_MASS].x, total_vector(totals + COM_MOMENTUM),
                             total_vector(totals + COM_FIRST_MOMENT),
                             total_vector(totals + COM_ANGULAR_MOMENTUM),
                             total_triangle(totals + COM_SECOND_MOMENT)};
    return sums;
}
