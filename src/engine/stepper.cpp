#include "engine/stepper.h"

#include <algorithm>
#include <set>
#include <utility>

#include "support/arithmetic.h"

namespace tessera::engine {
namespace {

using domain::force_kernels_of;

/// Recording a hundred steps as a graph takes the host of an H200 up to 20 ms, and each plan costs
/// the device 3 us. So plans are short until enough steps are in the queue to hide their recording.
/// Ranks wait at every search, and never get that far.
constexpr int longest_batch = 200, short_batch = 20;
constexpr int steps_that_hide_recording = 1500;

/// Bounds the queue, and the work that is lost when the device halts.
constexpr int steps_between_checks = 4000;

/// Intervals without a common rhythm make ever new batches.
constexpr std::size_t most_executables = 64;

/// Far enough to meet every kind of step in ordinary decks.
constexpr int steps_compiled_ahead = 1000;

/// A joint kernel takes seconds to compile, which rarer kinds of step do not repay.
constexpr int fewest_steps_to_join = steps_compiled_ahead / 20;

/// On an H200, joint launches take 5% off a step of 23,536 or 94,144 atoms with CUDA and 14% off
/// the smaller with OpenCL, but add 2% to one of 1,129,728.
constexpr int most_atoms_to_join = 400'000;

/// A deterministic run would round otherwise in the steps that it times. Ranks have ever new
/// numbers of groups, and a bias has plans of its own.
bool joins_launches(const RunSetup& setup, const gpu::Capabilities& device) {
    return device.joins_launches && !setup.deterministic && !setup.has_several_ranks() &&
           !setup.bias && setup.system.atom_count() <= most_atoms_to_join;
}

}  // namespace

Stepper::Stepper(StepContext& context, const RunSetup& setup)
    : context_(context),
      setup_(setup),
      profile_(setup, context.stages().domain.device.info()),
      joints_(context.stages().domain.device) {
    compile_ahead();
}

// Recording a step compiles its kernels, which is set-up and not stepping.
void Stepper::compile_ahead() {
    const Stages& stages = context_.stages();
    std::set<StepWorkload> workloads = {stages.motion.workload_of(context_.step(), true)};
    const bool may_join = joins_launches(setup_, stages.domain.device.capabilities());
    std::map<domain::ForceKernels, int> steps_with;
    for (int ahead = 0; ahead < steps_compiled_ahead; ++ahead) {
        const StepWorkload workload = stages.motion.workload_of(context_.step() + ahead);
        workloads.insert(workload);
        if (++steps_with[force_kernels_of(workload)] == fewest_steps_to_join && may_join)
            joined_.insert(force_kernels_of(workload));
    }
    gpu::Plan joined;
    for (const StepWorkload& workload : workloads) {
        gpu::Plan step;
        stages.add_step(step, workload, 0);
        if (joined_.contains(force_kernels_of(workload))) joined.append(step);
    }
    joints_.compile_for(joined);
    joints_.join(joined);
}

void Stepper::submit(std::int64_t steps, bool measures_all) {
    wait();
    const Stopwatch since_start;
    end_ = context_.step() + steps;
    measures_all_ = measures_all;
    submit_next_steps();
    while (context_.step() < end_) {
        context_.synchronise();
        submit_next_steps();
    }
    busy_ = since_start;
}

void Stepper::wait() {
    const std::optional<Stopwatch> busy = std::exchange(busy_, std::nullopt);
    if (!busy) return;
    while (!context_.synchronise() || context_.step() < end_) submit_next_steps();
    profile_.add_wall_time(busy->seconds());
}

void Stepper::submit_next_steps() {
    const std::int64_t first = context_.step(),
                       check = std::min(end_, first + steps_between_checks);
    const auto end = [&] { return std::min(check, context_.next_review()); };
    while (context_.step() < end() && context_.visit() && search_on_host())
        submit_batch(next_batch(end(), context_.step() - first));
}

/// Does the search that is due, if it needs the host and so cannot be part of a plan. Returns false
/// if the steps before it have to be taken again.
bool Stepper::search_on_host() {
    const bool needs_host =
        setup_.has_several_ranks() || (setup_.deterministic && !context_.stages().sites.empty());
    if (!needs_host || !context_.needs_search()) return true;
    if (!context_.synchronise()) return false;
    const Stopwatch watch;
    profile_.balance(context_.decomposition());
    context_.search();
    profile_.add_search(watch.seconds());
    return true;
}

Stepper::StepBatch Stepper::next_batch(std::int64_t end, std::int64_t steps_in_queue) const {
    const std::int64_t first = context_.step();
    if (setup_.bias) end = std::min(end, first + BiasedSteps::longest_batch);
    if (const std::optional<int> few = profile_.most_steps_from(first))
        return batch_until(std::min(end, first + *few));

    StepBatch whole = batch_until(std::min(end, first + longest_batch));
    const bool can_hide =
        steps_in_queue >= steps_that_hide_recording && !setup_.has_several_ranks();
    if (can_hide || executables_.contains(whole)) return whole;
    const int length = round_up(short_batch, setup_.schedule.prune_interval);
    const std::int64_t age = first % setup_.schedule.search_interval;
    return batch_until(std::min(end, first - age % length + length));
}

Stepper::StepBatch Stepper::batch_until(std::int64_t end) const {
    const search::ListSchedule& schedule = setup_.schedule;
    const std::int64_t first = context_.step();
    StepBatch batch = {context_.needs_search(), !joined_.empty() && profile_.wants_timing(first)};
    const auto add = [&](std::int64_t step, bool prunes) {
        batch.steps.push_back(context_.stages().motion.workload_of(step, measures_all_));
        batch.steps.back().prune = prunes;
    };
    add(first, batch.searches || context_.needs_prune());
    for (std::int64_t step = first + 1; step < end; ++step) {
        if (falls_on(step, schedule.search_interval) || context_.wants_visit(step)) break;
        add(step, falls_on(step, schedule.prune_interval));
    }
    return batch;
}

gpu::Executable& Stepper::executable_for(const StepBatch& batch) {
    Stages& stages = context_.stages();
    if (revision_ != context_.revision() || executables_.size() >= most_executables) {
        stages.domain.device.finish();
        executables_.clear();
        biased_.reset();
        revision_ = context_.revision();
    }
    if (setup_.bias) {
        if (!biased_) biased_.emplace(stages);
        biased_->choose(context_.step(), batch.searches, batch.steps);
        return *biased_;
    }
    std::unique_ptr<gpu::Executable>& executable = executables_[batch];
    if (executable) return *executable;

    gpu::Plan plan;
    if (batch.searches) {
        stages.add_sort(plan);
        stages.add_search(plan);
    }
    for (int offset = 0; offset < size_of(batch.steps); ++offset) {
        gpu::Plan step;
        stages.add_step(step, batch.steps[offset], offset);
        if (!batch.is_timed && joined_.contains(force_kernels_of(batch.steps[offset])))
            joints_.join(step);
        plan.append(step);
    }
    stages.domain.add_count_steps(plan, size_of(batch.steps));
    executable = stages.domain.device.prepare(plan);
    return *executable;
}

void Stepper::submit_batch(const StepBatch& batch) {
    const auto samples = std::ranges::count_if(batch.steps, &StepWorkload::sample);
    const int steps = size_of(batch.steps);
    if (!context_.expect_samples(static_cast<int>(samples), steps)) return;

    if (profile_.wants_timing(context_.step())) {
        profile_.run_timed(executable_for(batch), context_.step(), steps);
    } else {
        executable_for(batch).run();
        profile_.add_steps(steps);
    }
    context_.interpret_samples();
    if (batch.searches) context_.note_search();
    context_.note_steps(biased_ ? biased_->steps_taken() : steps);
}

}  // namespace tessera::engine
