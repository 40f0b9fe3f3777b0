#pragma once

#include <cstdint>
#include <string_view>

namespace tessera {

/// CRC-32, which checkpoints and tunings store. `so_far` continues an earlier result.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace tessera
