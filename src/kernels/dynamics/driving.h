// A deforming box carries a flow. Devices keep velocities without it, so that they are the same in
// every periodic image, and neither sorts nor messages need to know.
#pragma once

#include "kernels/dynamics/packing.h"
#include "kernels/formulas/driving.h"

/// The velocity of a point that keeps its place in the box, or the difference across a separation.
INLINE float3 flow_at(GLOBAL const DrivingParameters* driving, GLOBAL const DeviceBox* box,
                      float3 position) {
    return times_lower(fractional(load_cell(box), position), load_triangle(driving->box_rates));
}

/// What thermostats leave alone, and kinetic energies leave out.
INLINE float3 streaming_at(GLOBAL const Streaming* streaming, bool is_cosine, float z,
                           float height) {
    return is_cosine
               ? make_float3(streaming->cosine_amplitude * cosine_profile(z, height), 0.0f, 0.0f)
               : xyz(streaming->mean);
}
