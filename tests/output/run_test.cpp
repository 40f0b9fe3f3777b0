#include "run/run.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "check/comparison.h"
#include "output/edr.h"
#include "output/plot.h"
#include "output/toy.h"
#include "output/trr.h"
#include "run/driver.h"
#include "testing/folders.h"

namespace tessera::run {
namespace {

namespace fs = std::filesystem;
using testing::read_file;
using testing::ToySimulation;

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, text)

/// While it lives, a file cannot grow past a size, as if the disk were full.
class SmallDisk {
public:
    explicit SmallDisk(rlim_t bytes) {
        std::signal(SIGXFSZ, SIG_IGN);
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~SmallDisk() { setrlimit(RLIMIT_FSIZE, &before_); }

private:
    rlimit before_{};
};

class RunTest : public ::testing::Test {
protected:
    RunTest() {
        settings.seed = 1;
        settings.output = {.log_interval = 9,
                           .measure_interval = 2,
                           .energy_interval = 6,
                           .position_interval = 10,
                           .velocity_interval = 5,
                           .force_interval = 15,
                           .compressed_interval = 5};
        options.deterministic = true;
        options.resume = true;
        options.files.h5md = true;
        options.stop_signal = [this] { return signal; };
    }

    Outcome run(const std::string& name, std::int64_t steps) {
        settings.steps = steps;
        options.files.prefix = output::Prefix(path(name));
        State state = testing::toy_state();
        state.step = settings.first_step;
        signal = 0;
        const auto make_toy = [&](State start) {
            given = start;
            for (Vec3& position : start.positions) position.x += rounding;
            return std::make_unique<ToySimulation>(settings, std::move(start), before_step);
        };
        run::Run alone(Origin(options, {}), system, settings, state, make_toy);
        Replicas one({""}, {});
        Runs runs(one, {&alone});
        return drive(runs, options);
    }

    template <class Error = InputError>
    std::string failure(const std::string& name, std::int64_t steps) {
        try {
            run(name, steps);
        } catch (const Error& error) {
            return error.what();
        }
        return "no error";
    }

    void at_step(std::int64_t step, const std::function<void(const State&)>& action) {
        before_step = [=](const State& state) {
            if (state.step == step) action(state);
        };
    }

    fs::path path(const std::string& name) const { return folder.path() / name; }
    std::string text(const std::string& name) const { return read_file(path(name)); }
    output::Summary summary(const std::string& name) const {
        return output::read_summary(path(name + ".json"));
    }
    State checkpointed(const std::string& name) const {
        return output::read_checkpoint(path(name + ".checkpoint.h5")).state;
    }

    template <class Number>
    std::vector<Number> h5md(const std::string& name, const std::string& element) const {
        return output::hdf5::Object::open_file(path(name + ".h5md"), false)
            .read<Number>("particles/system/" + element);
    }

    void expect_same_runs(const std::string& first, const std::string& second) const {
        for (const char* suffix : {".xtc", ".trr", ".edr", ".gro"}) {
            EXPECT_TRUE(text(first + suffix) == text(second + suffix)) << second << suffix;
        }
        EXPECT_EQ(h5md<float>(first, "position/value"), h5md<float>(second, "position/value"));
        EXPECT_EQ(h5md<std::int64_t>(first, "velocity/step"),
                  h5md<std::int64_t>(second, "velocity/step"));
        EXPECT_EQ(checkpointed(first).positions, checkpointed(second).positions);
        const auto statistics = [&](const std::string& name) {
            const std::string json = text(name + ".json");
            return json.substr(json.find("\"statistics\""));
        };
        EXPECT_EQ(statistics(first), statistics(second));
        EXPECT_EQ(summary(first).drift, summary(second).drift);
    }

    testing::ScratchFolder folder;
    System system = testing::toy_system();
    Settings settings;
    RunOptions options;
    std::function<void(const State&)> before_step;
    int signal = 0;
    State given;
    double rounding = 0;  // by which a new simulation moves the atoms
};

TEST_F(RunTest, WritesAtTheDecksIntervalsAndMeasuresTheLastStep) {
    State before_last;
    at_step(21, [&](const State& state) { before_last = state; });
    ASSERT_EQ(run("a", 21), Outcome::finished);

    EXPECT_EQ(output::read_edr(path("a.edr")).steps, (std::vector<std::int64_t>{0, 6, 12, 18, 21}));
    EXPECT_EQ(h5md<std::int64_t>("a", "position/step"),
              (std::vector<std::int64_t>{0, 5, 10, 15, 20}));
    EXPECT_EQ(output::read_last_trr_frame(path("a.trr")).step, 20);
    EXPECT_CONTAINS(text("a.log"), " 9        0.00900\n");
    EXPECT_EQ(checkpointed("a").positions, before_last.positions);

    const output::Summary result = summary("a");
    EXPECT_TRUE(result.report.finished);
    EXPECT_EQ(result.report.steps, 21);
    EXPECT_EQ(result.statistics.at(0).second.count, 12);
    EXPECT_NEAR(result.drift.value(), ToySimulation::heating / 36, 1e-9);
    EXPECT_FALSE(fs::exists(path("a.lock")));
}

TEST_F(RunTest, ASplitRunEqualsAWholeRunAtEveryOffset) {
    run("whole", 31);
    for (int split = 0; split <= 18; ++split) {
        const std::string name = "split" + std::to_string(split);
        for (const int steps : {split, split + 1, 31}) run(name, steps);
        expect_same_runs("whole", name);
    }
}

TEST_F(RunTest, TheFrameAtAResumeIsTheCheckpointsOwn) {
    for (const char* name : {"whole", "a"}) run(name, 40);
    fs::remove(path("a.gro"));
    rounding = 1e-4;
    run("a", 40);
    expect_same_runs("whole", "a");
}

TEST_F(RunTest, EachSignalStopsAtARestartStep) {
    run("whole", 900);
    for (const int number : {SIGTERM, SIGINT, SIGUSR1}) {
        const std::string name = "stopped" + std::to_string(number);
        at_step(3, [&](const State&) { signal = number; });
        ASSERT_EQ(run(name, 900), Outcome::stopped);
        EXPECT_EQ(checkpointed(name).step, ToySimulation::search_interval);
        EXPECT_FALSE(summary(name).report.finished);
        EXPECT_FALSE(fs::exists(path(name + ".gro")));
        ASSERT_EQ(run(name, 900), Outcome::finished);
        expect_same_runs("whole", name);
    }
}

TEST_F(RunTest, OutOfTimeItStillMakesProgressAndHidesTheOldResult) {
    run("a", 10);
    options.max_hours = 1e-9;
    ASSERT_EQ(run("a", -1), Outcome::stopped);
    EXPECT_EQ(checkpointed("a").step, 16);
    EXPECT_FALSE(fs::exists(path("a.gro")));
}

TEST_F(RunTest, StepsPassTheLimitsOfThirtyTwoBits) {
    for (const int bits : {31, 32}) {
        const std::string name = std::to_string(bits);
        settings.first_step = (1LL << bits) - 13;
        run(name, 40);
        for (const int steps : {11, 22, 40}) run("split" + name, steps);
        expect_same_runs(name, "split" + name);
        EXPECT_EQ(output::read_edr(path(name + ".edr")).steps.back(), settings.first_step + 40);
        EXPECT_GT(h5md<std::int64_t>(name, "position/step").back(), 1LL << bits);
    }
}

TEST_F(RunTest, ACompleteRunIsLeftAloneAndCannotShrink) {
    run("a", 20);
    const std::string log = text("a.log");
    EXPECT_EQ(run("a", 20), Outcome::finished);
    EXPECT_CONTAINS(failure("a", 10), "has taken 20 steps already");
    EXPECT_EQ(text("a.log"), log);
    EXPECT_FALSE(fs::exists(path("#a.gro.1#")));
}

TEST_F(RunTest, ANewRunBacksUpTheOldOne) {
    options.resume = false;
    run("a", 10);
    const std::string first = text("a.xtc");
    run("a", 20);
    run("a", 5);
    EXPECT_EQ(text("#a.xtc.1#"), first);
    for (const char* suffix : {"gro", "log", "edr", "json", "trr", "h5md", "checkpoint.h5"}) {
        EXPECT_TRUE(fs::exists(path(std::string("#a.") + suffix + ".2#"))) << suffix;
    }
}

TEST_F(RunTest, AChangedDeckOrOutputIsRefusedAndNothingIsLost) {
    run("a", 20);
    const std::string edr = text("a.edr");
    settings.coulomb.cutoff = 1.2;
    options.files.h5md = false;
    EXPECT_CONTAINS(failure("a", 30),
                    "rcoulomb was '1' and is now '1.2'\n  it was started with --h5md");

    settings.coulomb.cutoff = 1;
    options.files.h5md = true;
    fs::remove(path("a.h5md"));
    fs::resize_file(path("a.trr"), 10);
    File(path("a.xtc"), File::Mode::write).write(100, "other");
    const std::string message = failure("a", 30);
    for (const char* cause : {"a.h5md is missing", "a.trr has 10 bytes", "a.xtc has been changed"})
        EXPECT_CONTAINS(message, cause);
    EXPECT_EQ(text("a.edr"), edr);
    EXPECT_TRUE(fs::exists(path("a.gro")));
}

TEST_F(RunTest, AnEditedLogIsBackedUpAndReplaced) {
    run("a", 10);
    folder.write("a.log", "my notes");
    EXPECT_EQ(run("a", 20), Outcome::finished);
    EXPECT_EQ(text("#a.log.1#"), "my notes");
    EXPECT_CONTAINS(text("a.log"), "Resuming at step 10");
}

// The files are from run("a", 13) with these settings. They must never be made afresh.
TEST_F(RunTest, ACheckpointOfFormatOneStillResumes) {
    settings.output = {.measure_interval = 2, .energy_interval = 6};
    options.files.h5md = false;
    fs::copy(testing::source_folder() / "tests/output/format1", folder.path());
    run("a", 31);
    EXPECT_EQ(given.step, 8);
    run("whole", 31);
    EXPECT_EQ(text("a.gro"), text("whole.gro"));
    EXPECT_EQ(output::read_edr(path("a.edr")).steps, output::read_edr(path("whole.edr")).steps);
    EXPECT_NEAR(summary("a").statistics.at(0).second.mean,
                summary("whole").statistics.at(0).second.mean, 1e-9);
}

TEST_F(RunTest, OnlyOneRunWritesAPrefixAndOnlyInAFolder) {
    {
        const output::PrefixLock other_run{output::Prefix(path("a"))};
        EXPECT_CONTAINS(failure("a", 5), "another run is writing");
    }
    EXPECT_EQ(run("a", 5), Outcome::finished);
    EXPECT_CONTAINS(failure("a.log/b", 5), "cannot write in the folder");
    EXPECT_CONTAINS(failure("", 5), "names no file");
}

TEST_F(RunTest, ADamagedCheckpointGivesWayToThePreviousOne) {
    run("whole", 40);
    for (const int steps : {10, 20}) run("a", steps);
    fs::resize_file(path("a.checkpoint.h5"), 3000);
    run("a", 40);
    EXPECT_CONTAINS(text("a.log"), "a.checkpoint.h5 is damaged");
    EXPECT_EQ(output::read_checkpoint(path("a.previous.checkpoint.h5")).state.step, 10);
    expect_same_runs("whole", "a");

    for (const char* name : {"a.checkpoint.h5", "a.previous.checkpoint.h5"})
        fs::resize_file(path(name), 3000);
    EXPECT_CONTAINS(failure("a", 50), "damaged");
}

TEST_F(RunTest, AfterAFullDiskTheRunResumes) {
    run("whole", 500);
    options.checkpoint_seconds = 0;
    run("a", 1);
    for (const int bytes : {45'000, 80'000, 95'000}) {
        const SmallDisk disk(bytes);
        const std::string message = failure<std::runtime_error>("a", 500);
        EXPECT_CONTAINS(message, "cannot write " + path("a.").string());
        EXPECT_CONTAINS(message, "File too large");
    }
    EXPECT_GT(checkpointed("a").step, 1);
    run("a", 500);
    expect_same_runs("whole", "a");
}

TEST_F(RunTest, ANewStageTakesTheStateThatStillApplies) {
    settings.thermostat.method = Thermostat::nose_hoover;
    settings.barostat.method = Barostat::parrinello_rahman;
    output::Checkpoint earlier{.state = testing::toy_state(),
                               .fingerprint = output::fingerprint_of(system, settings)};
    earlier.state.step = 77;
    earlier.state.seed = 5;
    earlier.state.box.a.x = 3.5;
    earlier.state.velocities[3].x = 9;
    earlier.state.coupling.chain_velocities = {0.5};
    earlier.state.coupling.box_velocity[0].x = 0.25;
    output::write_checkpoint(output::Prefix(path("earlier")), earlier);
    options.earlier_state = path("earlier.checkpoint.h5");

    settings.first_step = 4;
    settings.barostat.method = Barostat::c_rescale;
    run("a", 10);
    EXPECT_EQ(given.step, 4);
    EXPECT_EQ(given.seed, 1U);
    EXPECT_EQ(given.box, earlier.state.box);
    EXPECT_EQ(given.velocities, earlier.state.velocities);
    EXPECT_EQ(given.coupling.chain_velocities, std::vector{0.5});
    EXPECT_EQ(given.coupling.box_velocity, Matrix3{});

    options.earlier_state = path("a.trr");
    settings.seed.reset();
    run("b", 0);
    EXPECT_NEAR(given.velocities[3].x, 9, 0.01);
    EXPECT_CONTAINS(text("b.log"), "Drew ld-seed = " + std::to_string(given.seed));

    system.blocks[1].count = 9;
    EXPECT_CONTAINS(failure("c", 0), "has 36 atoms, but the topology has 33");
    options.earlier_state = "state.cpt";
    EXPECT_CONTAINS(failure("c", 0), "state.cpt: no such file");
}

TEST_F(RunTest, ABlowUpExplainsItselfAndLeavesTheLastGoodFrame) {
    at_step(3, [](State state) {
        state.step = 0;
        state.positions[12] = state.positions[6] + Vec3{0.02, 0, 0};
        throw BlowUp(BlowUp::Cause::runaway_atom, 3, {13}, state);
    });
    EXPECT_EQ(run("a", 10), Outcome::failed);
    for (const char* part : {"blew up at step 3", "atom 14 (HW1 of SOL 11)", "LJ (SR)",
                             "atom 7 (OW of SOL 9)", "0.0200 nm apart", "Minimise it first"}) {
        EXPECT_CONTAINS(text("a.log"), part);
    }
    EXPECT_TRUE(fs::exists(path("a.last-good.gro")));
    EXPECT_FALSE(fs::exists(path("a.gro")));
}

TEST_F(RunTest, AResumedRunKeepsItsColumnsAsTheyWereSpelled) {
    system.thermostat_groups = {.names = {"system"}, .spellings = {"system"}};
    run("a", 8);
    system.thermostat_groups = {.names = {"System"}, .spellings = {"system"}};
    EXPECT_EQ(run("a", 20), Outcome::finished);
    EXPECT_TRUE(output::read_edr(path("a.edr")).find("T-system"));
    EXPECT_CONTAINS(text("a.json"), "T-system");

    output::Checkpoint checkpoint = output::read_checkpoint(path("a.checkpoint.h5"));
    checkpoint.statistics.names.front() = "Angle";
    output::write_checkpoint(output::Prefix(path("a")), checkpoint);
    const std::string refusal = failure("a", 30);
    EXPECT_CONTAINS(refusal, "Angle is gone");
    EXPECT_CONTAINS(refusal, "Bond is new");
}

TEST_F(RunTest, AnyOtherErrorOfAStepReachesTheLog) {
    at_step(3, [](const State&) { throw std::runtime_error("the box is too small"); });
    EXPECT_THROW(run("a", 10), std::runtime_error);
    EXPECT_CONTAINS(text("a.log"), "Error: the box is too small");
    EXPECT_FALSE(fs::exists(path("a.gro")));
}

TEST_F(RunTest, APlotKeepsNamesAsTextAndIgnoresAHalfWrittenFrame) {
    system.title = "<script>alert(\"\xe9\")</script>";
    system.thermostat_groups.names = {"<i>"};
    run("a", 20);
    fs::resize_file(path("a.edr"), fs::file_size(path("a.edr")) - 30);
    const std::string page = output::plot_page(options.files.prefix);
    for (const char* tag : {"<script", "<i>", "<b>"}) EXPECT_EQ(page.find(tag), page.npos) << tag;
    for (const char* part :
         {"T-&#60;i&#62;", "Last step</dt><dd>18<", "Density", "Drift of", "<td>pairs"})
        EXPECT_CONTAINS(page, part);
}

TEST_F(RunTest, AComparisonFindsEachKindOfDisagreement) {
    ToySimulation simulation(settings, testing::toy_state());
    const check::Trial trial = check::try_out(simulation, settings, 20);
    const auto disagreements = [&](const std::function<void(check::Trial&)>& change) {
        check::Trial other = trial;
        change(other);
        return check::compare(settings, {trial, other}).disagreements;
    };
    EXPECT_EQ(disagreements([](check::Trial& other) { other.end.positions[2] += other.end.box.c; }),
              0);
    EXPECT_EQ(disagreements([](check::Trial& other) { other.potential.energies["CMAP Dih."] = 1; }),
              2);
    EXPECT_EQ(disagreements([](check::Trial& other) { other.potential.virial[0].y += 1; }), 1);
    EXPECT_EQ(disagreements([](check::Trial& other) { other.forces[4].x = std::nan(""); }), 3);
    EXPECT_EQ(disagreements([](check::Trial& other) { other.end.positions[2].x += 0.003; }), 1);
    EXPECT_EQ(disagreements([](check::Trial& other) { other.end.velocities[2].x += 0.05; }), 1);
}

}  // namespace
}  // namespace tessera::run
