#pragma once

#include <vector>

#include "domain/layout.h"
#include "gpu/buffer.h"
#include "model/system.h"

namespace tessera::forces {

#include "kernels/forces/records.h"

/// A table on the device. An empty one gets a blank row, so that kernels have something to bind.
template <class Row>
gpu::Buffer<Row> make_table(gpu::Device& device, const std::vector<Row>& rows) {
    return rows.empty() ? gpu::Buffer<Row>(device, 1) : gpu::Buffer<Row>(device, rows);
}

/// 6 C6 and 12 C12, as the pair formulas take them.
inline std::vector<float2> scaled_for_kernels(const LennardJonesTable& table) {
    std::vector<float2> scaled;
    for (const LennardJones& pair : table.pairs)
        scaled.push_back({static_cast<float>(6 * pair.c6), static_cast<float>(12 * pair.c12)});
    return scaled;
}

}  // namespace tessera::forces
