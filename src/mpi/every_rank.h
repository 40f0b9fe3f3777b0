#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "mpi/communicator.h"

namespace tessera::mpi {

/// Reads a message's bytes as values.
template <class T>
std::vector<T> values_in(const std::vector<std::byte>& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
    return values;
}

/// Each rank's value, by rank, on every rank.
template <class T>
std::vector<T> from_every_rank(const Communicator& ranks, const T& own) {
    std::vector<T> values;
    for (const std::vector<std::byte>& bytes : ranks.all_gather(std::as_bytes(std::span(&own, 1))))
        values.push_back(values_in<T>(bytes).front());
    return values;
}

/// Each rank's text, by rank, on every rank.
inline std::vector<std::string> texts_of_every_rank(const Communicator& ranks,
                                                    const std::string& own) {
    std::vector<std::string> texts;
    for (const std::vector<std::byte>& bytes : ranks.all_gather(std::as_bytes(std::span(own))))
        texts.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return texts;
}

}  // namespace tessera::mpi
