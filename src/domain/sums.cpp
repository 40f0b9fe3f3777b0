#include "domain/sums.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "domain/layout.h"
#include "model/corrections.h"
#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

/// Each sum's limbs, added up over its copies.
std::vector<std::int64_t> limbs_in(std::span<const std::int64_t> words) {
    std::vector<std::int64_t> limbs(words.size() / SUM_COPIES);
    for (int word = 0; word < size_of(words); ++word) {
        limbs[word / SUM_WORDS * SUM_LIMBS + word % SUM_LIMBS] += words[word];
    }
    return limbs;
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

Sums::Sums(gpu::Device& device, int count) : device_(&device), count_(count) {
    allocate();
}

void Sums::allocate() {
    constexpr std::size_t sums_per_allocation = 32;
    const std::size_t words = round_up<std::size_t>(count_, sums_per_allocation) * SUM_WORDS;
    if (words_.memory() && words_.size() == words) return;
    words_ = {*device_, words};
}

int Sums::append() {
    ++count_;
    allocate();
    return count_ - 1;
}

gpu::DeviceRange Sums::used_words() const {
    return words_.range(0, static_cast<std::size_t>(count_) * SUM_WORDS);
}

void Sums::add_clear(gpu::Plan& plan) const {
    plan.clear(gpu::Phase::output, used_words());
}

std::vector<double> Sums::take(const mpi::Communicator& ranks) const {
    const std::vector<std::int64_t> words =
        words_.read(0, static_cast<std::size_t>(count_) * SUM_WORDS);
    words_.write(std::vector<std::int64_t>(words.size()));
    std::vector<std::int64_t> limbs = limbs_in(words);
    ranks.sum(limbs);
    std::vector<double> values(count_);
    for (int sum = 0; sum < count_; ++sum) values[sum] = value_of(&limbs[sum * SUM_LIMBS]);
    return values;
}

PotentialSums::PotentialSums(gpu::Device& device, int energy_groups)
    : Sums(device, SUM_GROUP_PAIRS + group_pair_count(energy_groups) * SUMS_PER_GROUP_PAIR),
      end_of_group_pairs_(count()) {}

int PotentialSums::allocate_energy(EnergyTerm term) {
    const auto [entry, is_new] = energies_.try_emplace(std::string(term));
    if (is_new) entry->second = append();
    return entry->second;
}

int PotentialSums::allocate(std::map<LambdaPart, int>& sums, LambdaPart part) {
    const auto [entry, is_new] = sums.try_emplace(part);
    if (is_new) entry->second = append();
    return entry->second;
}

int PotentialSums::allocate_constraint_slope() {
    if (!constraint_slope_) constraint_slope_ = append();
    return *constraint_slope_;
}

int PotentialSums::allocate_foreign_energies(int states) {
    if (!first_foreign_) {
        first_foreign_ = count();
        for (int state = 0; state < states; ++state) append();
    }
    return *first_foreign_;
}

LambdaDependence PotentialSums::by_lambda_from(std::span<const double> values,
                                               std::int64_t step) const {
    const std::vector<Lambdas>& states = free_energy_.states;
    LambdaDependence by_lambda = {lambdas_at(free_energy_, step)};
    if (first_foreign_) {
        const std::span foreign = values.subspan(*first_foreign_, states.size());
        by_lambda.foreign.assign(foreign.begin(), foreign.end());
    }
    for (const auto& [part, sum] : slopes_) by_lambda.slopes[part] = values[sum];
    for (const auto& [part, sum] : linear_slopes_) by_lambda.add_linear(part, values[sum], states);
    if (constraint_slope_) by_lambda.add_constraint_slope(values[*constraint_slope_], states);
    return by_lambda;
}

Potential PotentialSums::potential_from(std::span<const double> values, std::int64_t step) const {
    Potential potential;
    for (int element = 0; element < 9; ++element) {
        potential.virial[element / 3][element % 3] = values[SUM_VIRIAL + element];
    }
    potential.constraint_errors = values[SUM_CONSTRAINT_ERRORS] / square<double>(ERROR_PARTS);
    for (int first = SUM_GROUP_PAIRS; first < end_of_group_pairs_; first += SUMS_PER_GROUP_PAIR) {
        potential.group_pairs.push_back({values[first + GROUP_COULOMB], values[first + GROUP_LJ],
                                         values[first + GROUP_COULOMB_14],
                                         values[first + GROUP_LJ_14]});
    }
    for (const auto& [term, sum] : energies_) potential.energies[term] = values[sum];
    if (free_energy_.is_on) potential.by_lambda = by_lambda_from(values, step);
    return potential;
}

}  // namespace tessera::domain
