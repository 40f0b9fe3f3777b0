#include "domain/sums.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "domain/layout.h"
#include "model/corrections.h"
#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

/// Leaves the total over copies and ranks in the first copy of each sum, and zero in the others.
void combine(std::span<std::int64_t> words, const mpi::Communicator& ranks) {
    const int count = size_of(words) / SUM_WORDS;
    std::vector<std::int64_t> limbs(words.size() / SUM_COPIES);
    for (int word = 0; word < size_of(words); ++word) {
        limbs[word / SUM_WORDS * SUM_LIMBS + word % SUM_LIMBS] += words[word];
    }
    ranks.sum(limbs);
    std::ranges::fill(words, 0);
    for (int sum = 0; sum < count; ++sum) {
        std::copy_n(&limbs[sum * SUM_LIMBS], SUM_LIMBS, &words[sum * SUM_WORDS]);
    }
}

double value_of(const std::int64_t* limbs) {
    if (limbs[SUM_FINITE_LIMBS] != 0) return std::numeric_limits<double>::quiet_NaN();
    double value = 0;
    for (int limb = 0; limb < SUM_FINITE_LIMBS; ++limb) {
        value +=
            std::ldexp(static_cast<double>(limbs[limb]), limb * SUM_LIMB_BITS - SUM_FRACTION_BITS);
    }
    return value;
}

}  // namespace

Sums::Sums(gpu::Device& device, int count)
    : count_(count),
      words_(device, static_cast<std::size_t>(count) * SUM_WORDS),
      staging_(device, words_.size()) {}

void Sums::add_across_ranks(gpu::Plan& plan, const mpi::Communicator& ranks) const {
    if (ranks.size() == 1) return;
    plan.download(gpu::Phase::halos, words_.all(), staging_.from());
    plan.on_host(gpu::Phase::halos,
                 [staging = staging_, ranks] { combine(staging.values(), ranks); });
    plan.upload(gpu::Phase::halos, staging_.from(), words_.all());
}

void Sums::add_clear(gpu::Plan& plan) const {
    plan.clear(gpu::Phase::output, words_.all());
}

std::vector<double> Sums::take(const mpi::Communicator& ranks) const {
    std::vector<std::int64_t> words = words_.read();
    words_.write(std::vector<std::int64_t>(words.size()));
    combine(words, ranks);
    std::vector<double> values(count_);
    for (int sum = 0; sum < count_; ++sum) values[sum] = value_of(&words[sum * SUM_WORDS]);
    return values;
}

int potential_sum_count(int energy_groups) {
    return SUM_GROUP_PAIRS + group_pair_count(energy_groups) * SUMS_PER_GROUP_PAIR;
}

Potential potential_from_sums(std::span<const double> values) {
    Potential potential;
    for (int element = 0; element < 9; ++element) {
        potential.virial[element / 3][element % 3] = values[SUM_VIRIAL + element];
    }
    std::copy_n(&values[SUM_ENERGIES], energy_term_count, potential.energies.values.begin());
    for (int first = SUM_GROUP_PAIRS; first < size_of(values); first += SUMS_PER_GROUP_PAIR) {
        potential.group_pairs.push_back({values[first + GROUP_COULOMB], values[first + GROUP_LJ],
                                         values[first + GROUP_COULOMB_14],
                                         values[first + GROUP_LJ_14]});
    }
    return potential;
}

}  // namespace tessera::domain
