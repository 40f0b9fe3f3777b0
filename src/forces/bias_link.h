#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "domain/domain.h"
#include "domain/layout.h"
#include "model/bias.h"

namespace tessera::forces {

/// Carries positions from the device to a bias, and its forces back. The calls submit their own
/// work, whose size follows what the bias asks for. Every rank makes every call.
class BiasLink {
public:
    BiasLink(domain::Domain& domain, Bias& bias);

    bool needs_potential(std::int64_t step) const {
        return !bias_.has_seen(step) && bias_.request(step).needs_potential;
    }

    /// Starts the copy of what the bias has not yet seen of this step.
    void fetch(std::int64_t step);

    /// Waits for that copy alone, and shows it to the bias unless the device had halted.
    void show(const Potential* unbiased = nullptr);

    /// Adds the response to the forces on owned atoms, which must be otherwise complete.
    void push(const StepWorkload& workload);

    /// Whether the last fetch has met a halt.
    bool has_met_halt() const { return has_met_halt_; }
    bool take_halt() { return std::exchange(has_met_halt_, false); }

private:
    int padded(std::size_t atoms) const;
    gpu::Executable& fetcher(int count);
    gpu::Executable& pusher(int count, bool adds_virial, bool adds_energy, bool scales);

    const domain::Domain& domain_;
    Bias& bias_;
    int energy_sum_;
    std::shared_ptr<gpu::Program> program_;

    std::vector<int> listed_;  // what atoms_ holds
    gpu::Buffer<int> atoms_;
    gpu::Buffer<float4> fetched_, pushed_;
    gpu::PinnedBuffer<float4> fetched_on_host_, pushed_on_host_;
    std::map<int, std::unique_ptr<gpu::Executable>> fetchers_;
    std::map<std::tuple<int, bool, bool, bool>, std::unique_ptr<gpu::Executable>> pushers_;

    bool is_fetching_ = false, has_met_halt_ = false;
    std::vector<Vec3> positions_;
};

}  // namespace tessera::forces
