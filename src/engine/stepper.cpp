#include "engine/stepper.h"

#include <algorithm>
#include <set>

#include "support/stopwatch.h"

namespace tessera::engine {
namespace {

constexpr int longest_stretch = 200;

/// Bounds the queue, and the work that is lost when the device halts.
constexpr int steps_between_checks = 4000;

/// Intervals without a common rhythm make ever new stretches.
constexpr std::size_t most_executables = 64;

/// Far enough to meet every kind of step in ordinary decks.
constexpr int steps_compiled_ahead = 1000;

}  // namespace

Stepper::Stepper(Workspace& workspace, const Blueprint& blueprint)
    : workspace_(workspace),
      blueprint_(blueprint),
      profile_(blueprint, workspace.stages().domain.device.info()) {
    compile_ahead();
}

// Recording a step compiles its kernels, which is set-up and not stepping.
void Stepper::compile_ahead() const {
    const Stages& stages = workspace_.stages();
    std::set<dynamics::Needs> kinds = {stages.motion.needs(workspace_.step(), true)};
    for (int ahead = 0; ahead < steps_compiled_ahead; ++ahead)
        kinds.insert(stages.motion.needs(workspace_.step() + ahead));
    gpu::Plan unused;
    for (const dynamics::Needs& needs : kinds) stages.add_step(unused, needs, false, 0);
}

void Stepper::advance(std::int64_t steps, bool measures_all) {
    const Stopwatch wall;
    const std::int64_t end = workspace_.step() + steps;
    while (workspace_.step() < end) {
        const std::int64_t check = std::min(end, workspace_.step() + steps_between_checks);
        while (workspace_.step() < check && search_apart())
            submit(next_stretch(check, measures_all));
        workspace_.settle();
    }
    profile_.add_wall_time(wall.seconds());
}

/// Does the search that is due, if it needs the host and so cannot be part of a plan. Returns false
/// if the steps before it have to be taken again.
bool Stepper::search_apart() {
    const bool needs_host = blueprint_.has_several_ranks() ||
                            (blueprint_.deterministic && !workspace_.stages().sites.empty());
    if (!needs_host || !workspace_.needs_search()) return true;
    if (!workspace_.settle()) return false;
    const Stopwatch watch;
    profile_.balance(workspace_.decomposition());
    workspace_.search();
    profile_.add_search(watch.seconds());
    return true;
}

Stepper::Stretch Stepper::next_stretch(std::int64_t end, bool measures_all) const {
    const search::ListSchedule& schedule = blueprint_.schedule;
    const dynamics::Motion& motion = workspace_.stages().motion;
    const std::int64_t first = workspace_.step();

    // Several ranks record their plans anew after every search, and single steps recur most.
    end = std::min(end, first + (blueprint_.has_several_ranks() ? 1 : longest_stretch));
    Stretch stretch = {workspace_.needs_search()};
    stretch.steps.push_back(
        {motion.needs(first, measures_all), stretch.searches || workspace_.needs_prune()});
    for (std::int64_t step = first + 1; step < end && !falls_on(step, schedule.search_interval);
         ++step) {
        stretch.steps.push_back(
            {motion.needs(step, measures_all), falls_on(step, schedule.prune_interval)});
    }
    return stretch;
}

gpu::Executable& Stepper::executable_for(const Stretch& stretch) {
    const Stages& stages = workspace_.stages();
    if (revision_ != workspace_.revision() || executables_.size() >= most_executables) {
        stages.domain.device.finish();
        executables_.clear();
        revision_ = workspace_.revision();
    }
    std::unique_ptr<gpu::Executable>& executable = executables_[stretch];
    if (executable) return *executable;

    gpu::Plan plan;
    if (stretch.searches) {
        stages.add_sort(plan);
        stages.add_search(plan);
    }
    for (int offset = 0; offset < size_of(stretch.steps); ++offset) {
        stages.add_step(plan, stretch.steps[offset].needs, stretch.steps[offset].prunes, offset);
    }
    stages.domain.add_count_steps(plan, size_of(stretch.steps));
    executable = stages.domain.device.prepare(plan);
    return *executable;
}

void Stepper::submit(const Stretch& stretch) {
    const auto samples = std::ranges::count_if(
        stretch.steps, [](const Step& step) { return step.needs.duties.sample; });
    if (!workspace_.expect_samples(static_cast<int>(samples))) return;

    const int steps = size_of(stretch.steps);
    if (profile_.wants_timing()) {
        profile_.run_timed(executable_for(stretch), steps);
    } else {
        executable_for(stretch).run();
        profile_.add_steps(steps);
    }
    if (stretch.searches) workspace_.note_search();
    workspace_.note_steps(steps);
}

}  // namespace tessera::engine
