#pragma once

#include "gpu/vector_types.h"
#include "model/box.h"

namespace tessera {

#include "kernels/domain/layout.h"
#include "kernels/layout.h"
#include "kernels/sum_layout.h"

inline float4 to_float4(Vec3 v, double w = 0) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z),
            static_cast<float>(w)};
}

inline Vec3 to_vec3(float4 v) {
    return {v.x, v.y, v.z};
}

}  // namespace tessera
