#pragma once

#include <string>

#include "output/frame.h"

namespace tessera::output {

/// The bytes of an XTC frame, with positions rounded to 1 / `precision` nm. A file is its frames
/// end to end.
std::string encode_xtc(const Frame& frame, double precision);

}  // namespace tessera::output
