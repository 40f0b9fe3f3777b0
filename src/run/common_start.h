#pragma once

#include <optional>
#include <vector>

#include "run/origin.h"
#include "run/replicas.h"

// An ensemble resumes as one. Its replicas write their checkpoints at one step, and none writes the
// next before all have written that one. A kill therefore leaves some at most one checkpoint ahead,
// and those still have the one before.
namespace tessera::run {

/// The record in a checkpoint that has a one for each replica that wrote its own at the same step.
inline constexpr const char* roll_record = "ensemble roll";

/// The record that holds an exchange's seed and history.
inline constexpr const char* exchange_record = "ensemble exchange";

/// Takes back each replica whose fellows did not get to write their checkpoints. `origins` is by
/// replica, and has the local ones. Every rank calls.
void find_common_start(Replicas& replicas, std::vector<std::optional<Origin>>& origins);

}  // namespace tessera::run
