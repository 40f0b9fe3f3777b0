#include "engine/stepper.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tessera::engine {
namespace {

constexpr int longest_batch = 200;

/// After a repartition the device waits for the launch of a whole graph: on an H200, for up to 5 ms
/// with a hundred steps.
constexpr int longest_batch_of_ranks = 20;

/// Bounds the queue, and the work that is lost when the device halts.
constexpr int steps_between_checks = 4000;

/// Intervals without a common rhythm make ever new batches.
constexpr std::size_t most_executables = 64;

/// Far enough to meet every kind of step in ordinary decks.
constexpr int steps_compiled_ahead = 1000;

}  // namespace

Stepper::Stepper(StepContext& context, const RunSetup& setup)
    : context_(context), setup_(setup), profile_(setup, context.stages().domain.device.info()) {
    compile_ahead();
}

// Recording a step compiles its kernels, which is set-up and not stepping.
void Stepper::compile_ahead() const {
    const Stages& stages = context_.stages();
    std::set<StepWorkload> kinds = {stages.motion.workload_of(context_.step(), true)};
    for (int ahead = 0; ahead < steps_compiled_ahead; ++ahead)
        kinds.insert(stages.motion.workload_of(context_.step() + ahead));
    gpu::Plan unused;
    for (const StepWorkload& workload : kinds) stages.add_step(unused, workload, 0);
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
    const std::int64_t check = std::min(end_, context_.step() + steps_between_checks);
    const auto end = [&] { return std::min(check, context_.next_review()); };
    while (context_.step() < end() && context_.visit() && search_on_host())
        submit_batch(next_batch(end()));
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

Stepper::StepBatch Stepper::next_batch(std::int64_t end) const {
    const search::ListSchedule& schedule = setup_.schedule;
    const std::int64_t first = context_.step();
    StepBatch batch = {context_.needs_search()};
    const auto add = [&](std::int64_t step, bool prunes) {
        batch.steps.push_back(context_.stages().motion.workload_of(step, measures_all_));
        batch.steps.back().prune = prunes;
    };

    end = std::min(end, first + profile_.most_steps_next().value_or(longest_batch));
    if (setup_.has_several_ranks())
        end = std::min(end, first - first % longest_batch_of_ranks + longest_batch_of_ranks);
    if (setup_.bias) end = std::min(end, first + BiasedSteps::longest_batch);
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
        stages.add_step(plan, batch.steps[offset], offset);
    }
    stages.domain.add_count_steps(plan, size_of(batch.steps));
    executable = stages.domain.device.prepare(plan);
    return *executable;
}

void Stepper::submit_batch(const StepBatch& batch) {
    const auto samples = std::ranges::count_if(batch.steps, &StepWorkload::sample);
    const int steps = size_of(batch.steps);
    if (!context_.expect_samples(static_cast<int>(samples), steps)) return;

    if (profile_.wants_timing()) {
        profile_.run_timed(executable_for(batch), steps);
    } else {
        executable_for(batch).run();
        profile_.add_steps(steps);
    }
    context_.interpret_samples();
    if (batch.searches) context_.note_search();
    context_.note_steps(biased_ ? biased_->steps_taken() : steps);
}

}  // namespace tessera::engine
