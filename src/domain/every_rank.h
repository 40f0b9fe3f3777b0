#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "domain/communicator.h"

namespace tessera::domain {

/// Each rank's value, by rank and on all of them.
template <class T>
std::vector<T> from_every_rank(const Communicator& ranks, const T& own) {
    std::vector<T> values;
    for (const std::vector<std::byte>& bytes : ranks.all_gather(std::as_bytes(std::span(&own, 1))))
        std::memcpy(&values.emplace_back(), bytes.data(), sizeof(T));
    return values;
}

}  // namespace tessera::domain
