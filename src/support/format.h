#pragma once

#include <fmt/core.h>

#include <string>

namespace tessera {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with the library's code compiled once and not in every file that prints.
template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace tessera
