#include "domain/extremes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

#include "kernels/extreme_layout.h"

constexpr int key_of_nothing =
    std::bit_cast<int>(-std::numeric_limits<float>::infinity()) ^ MAGNITUDE_BITS;

float value_of(std::int64_t key) {
    return std::bit_cast<float>(static_cast<int>(key < 0 ? key ^ MAGNITUDE_BITS : key));
}

}  // namespace

Extremes::Extremes(gpu::Device& device, int count)
    : words_(device, static_cast<std::size_t>(count) * EXTREME_WORDS) {
    reset();
}

void Extremes::reset() const {
    words_.write(std::vector<int>(words_.size(), key_of_nothing));
}

std::vector<Bounds> Extremes::take(const mpi::Communicator& ranks) const {
    const std::vector<int> words = words_.read();
    reset();
    std::vector<Bounds> bounds;
    for (int first = 0; first < size_of(words); first += EXTREME_WORDS) {
        std::array<std::int64_t, 2> keys = {key_of_nothing, key_of_nothing};
        for (int copy = first; copy < first + EXTREME_WORDS; copy += EXTREME_STRIDE) {
            for (const int word : {EXTREME_HIGH, EXTREME_NEGATED_LOW})
                keys[word] = std::max<std::int64_t>(keys[word], words[copy + word]);
        }
        ranks.maximum(keys);
        bounds.push_back({-value_of(keys[EXTREME_NEGATED_LOW]), value_of(keys[EXTREME_HIGH])});
    }
    return bounds;
}

}  // namespace tessera::domain
