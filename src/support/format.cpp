#include "support/format.h"

#include <fmt/format.h>

namespace tessera {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

}  // namespace tessera
