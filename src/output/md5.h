#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tessera::output {

using Md5 = std::array<std::uint8_t, 16>;

/// The digest of RFC 1321, by which a GROMACS checkpoint recognises its run's files.
Md5 md5_of(std::string_view bytes);

}  // namespace tessera::output
