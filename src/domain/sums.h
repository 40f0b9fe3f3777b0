#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "gpu/buffer.h"
#include "model/simulation.h"
#include "mpi/communicator.h"

namespace tessera::domain {

/// Sums that kernels add to and take from (kernels/sums.h). Pass it as a `GLOBAL long*`.
class Sums {
public:
    Sums(gpu::Device& device, int count);

    int count() const { return count_; }
    const std::shared_ptr<gpu::Memory>& memory() const { return words_.memory(); }

    void add_clear(gpu::Plan& plan) const;

    /// Waits, returns the totals over all ranks, and clears the sums.
    std::vector<double> take(const mpi::Communicator& ranks) const;

protected:
    /// Appends a sum, and returns its index. Plans that were recorded before are void.
    int append();

private:
    void allocate();
    gpu::DeviceRange used_words() const;

    gpu::Device* device_;
    int count_;
    gpu::Buffer<std::int64_t> words_;
};

/// The sums that forces fill: the virial, the energy groups' pairs, and energy terms by name.
class PotentialSums : public Sums {
public:
    PotentialSums(gpu::Device& device, int energy_groups);

    /// The index of the sum that a term's kernels add to; forces that name the same term share it.
    /// The term then appears in every sample, and so in the log and the energy file.
    int allocate_energy(EnergyTerm term);

    // Likewise for free energy. A force that allocates a slope adds its own foreign energies; for a
    // linear slope, they follow from it.
    int allocate_slope(LambdaPart part) { return allocate(slopes_, part); }
    int allocate_linear_slope(LambdaPart part) { return allocate(linear_slopes_, part); }
    int allocate_constraint_slope();
    int allocate_foreign_energies(int states);  // the first of them

    /// For the potentials that are read from now on.
    void follow_lambda(const FreeEnergySettings& settings) { free_energy_ = settings; }

    /// Reads a value for each sum. The analytic corrections are not among them. Only lambda depends
    /// on the step.
    Potential potential_from(std::span<const double> values, std::int64_t step = 0) const;
    Potential take_potential(const mpi::Communicator& ranks, std::int64_t step = 0) const {
        return potential_from(take(ranks), step);
    }

private:
    int allocate(std::map<LambdaPart, int>& sums, LambdaPart part);
    LambdaDependence by_lambda_from(std::span<const double> values, std::int64_t step) const;

    int end_of_group_pairs_;
    std::map<std::string, int, std::less<>> energies_;
    std::map<LambdaPart, int> slopes_, linear_slopes_;
    std::optional<int> constraint_slope_, first_foreign_;
    FreeEnergySettings free_energy_;
};

}  // namespace tessera::domain
