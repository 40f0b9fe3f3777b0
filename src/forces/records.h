#pragma once

#include <vector>

#include "domain/layout.h"
#include "gpu/buffer.h"

namespace tessera::forces {

#include "kernels/forces/records.h"

/// A table on the device. An empty one gets a blank row, so that kernels have something to bind.
template <class Row>
gpu::Buffer<Row> make_table(gpu::Device& device, const std::vector<Row>& rows) {
    return rows.empty() ? gpu::Buffer<Row>(device, 1) : gpu::Buffer<Row>(device, rows);
}

}  // namespace tessera::forces
