#pragma once

#include <span>

#include "gpu/plan.h"

namespace tessera::gpu {

inline constexpr std::string_view joint_kernel_name = "joint";

/// A program with one kernel, which does the work of all these launches of joinable kernels. It
/// takes their arguments in turn, and their groups too. Only the last one's number of groups is not
/// compiled in.
ProgramText joint_program(std::span<const Plan::Launch> parts);

}  // namespace tessera::gpu
