#include "engine/biased_steps.h"

#include "support/arithmetic.h"

namespace tessera::engine {

void BiasedSteps::choose(std::int64_t first_step, bool searches,
                         const std::vector<StepWorkload>& steps) {
    first_step_ = first_step;
    searches_ = searches;
    steps_ = steps;
}

template <class AddWork>
gpu::Executable& BiasedSteps::prepared(Part& part, AddWork add_work) {
    if (part) return *part;
    gpu::Plan plan;
    add_work(plan);
    part = stages_.domain.device.prepare(plan);
    return *part;
}

// A sort rounds the positions that it puts into the box, so the bias gets them after it.
template <class RunPart>
void BiasedSteps::run_parts(RunPart run_part) {
    forces::BiasLink& bias = stages_.bias.value();
    if (searches_) {
        run_part(prepared(search_, [&](gpu::Plan& plan) {
            stages_.add_sort(plan);
            stages_.add_search(plan);
        }));
    }
    int offset = 0;
    do {
        const StepWorkload& workload = steps_[offset];
        auto& [before_bias, after_bias] = by_workload_and_offset_[{workload, offset}];
        bias.fetch(first_step_ + offset);
        run_part(prepared(before_bias, [&](gpu::Plan& plan) {
            stages_.add_forces_on_atoms_and_sites(plan, workload, offset);
        }));
        bias.show();
        bias.push(workload);
        run_part(prepared(after_bias,
                          [&](gpu::Plan& plan) { stages_.add_motion(plan, workload, offset); }));
        ++offset;
    } while (offset < size_of(steps_) && !bias.has_met_halt() &&
             !bias.needs_potential(first_step_ + offset));
    steps_taken_ = offset;
    run_part(prepared(counts_[offset],
                      [&](gpu::Plan& plan) { stages_.domain.add_count_steps(plan, offset); }));
}

void BiasedSteps::run() {
    run_parts([](gpu::Executable& part) { part.run(); });
}

void BiasedSteps::run_timed(gpu::PhaseSeconds& seconds) {
    run_parts([&](gpu::Executable& part) { part.run_timed(seconds); });
}

}  // namespace tessera::engine
