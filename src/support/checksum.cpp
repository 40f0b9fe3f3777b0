#include "support/checksum.h"

#include <zlib.h>

namespace tessera {

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far) {
    if (bytes.empty()) return so_far;
    return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace tessera
