#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "engine/stages.h"

namespace tessera::engine {

/// Steps with a bias. The host computes it while the device computes the other forces, so each step
/// comes in two parts.
class BiasedSteps final : public gpu::Executable {
public:
    /// Each place in a batch has parts of its own, and each batch ends with a launch.
    static constexpr int longest_batch = 10;

    explicit BiasedSteps(Stages& stages) : stages_(stages) {}

    /// Sets what run() does.
    void choose(std::int64_t first_step, bool searches, const std::vector<StepWorkload>& steps);

    void run() override;
    void run_timed(gpu::PhaseSeconds& seconds) override;

    /// A run ends before any later step whose potential the bias needs, and at a halt.
    int steps_taken() const { return steps_taken_; }

private:
    using Part = std::unique_ptr<gpu::Executable>;

    template <class AddWork>
    gpu::Executable& prepared(Part& part, AddWork add_work);

    template <class RunPart>
    void run_parts(RunPart run_part);

    Stages& stages_;
    std::int64_t first_step_ = 0;
    bool searches_ = false;
    std::vector<StepWorkload> steps_;
    int steps_taken_ = 0;

    Part search_;
    std::map<std::pair<StepWorkload, int>, std::pair<Part, Part>> by_workload_and_offset_;
    std::map<int, Part> counts_;
};

}  // namespace tessera::engine
