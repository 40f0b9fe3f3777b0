#pragma once

#include <cstdint>

// The kernel dialect's vector types, for host code that fills and reads device memory.
namespace tessera {

using uchar = std::uint8_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

struct alignas(8) float2 {
    float x, y;
};

struct alignas(16) float4 {
    float x, y, z, w;
};

struct alignas(8) int2 {
    int x, y;
};

struct alignas(16) int4 {
    int x, y, z, w;
};

}  // namespace tessera
