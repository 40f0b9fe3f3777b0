#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "gpu/program.h"

// As much of the dialect as the host must read to bind arguments and to rewrite kernels.
namespace tessera::gpu {

/// Words and single signs, which point into their text.
using Tokens = std::span<const std::string_view>;

/// Leaves comments out.
std::vector<std::string_view> split_into_tokens(std::string_view text);

/// From the first token to the end of the last, with all that lies between them.
std::string_view text_of(Tokens tokens);

struct KernelDefinition {
    Tokens whole;
    Tokens attribute;  // such as KERNEL(128)
    std::string_view name;
    std::vector<Tokens> parameters;  // each ends with its name
    Tokens body;                     // with its braces
    bool is_joinable = false;
};

std::vector<KernelDefinition> kernels_in(Tokens tokens);

Parameter read_parameter(Tokens declaration);

}  // namespace tessera::gpu
