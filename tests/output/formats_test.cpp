#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "output/background.h"
#include "output/chart.h"
#include "output/checkpoint.h"
#include "output/gro.h"
#include "output/h5md.h"
#include "output/progress.h"
#include "output/toy.h"
#include "output/trr.h"
#include "output/xtc.h"
#include "testing/folders.h"

namespace tessera::output {
namespace {

using testing::read_file;
using testing::ScratchFolder;
using testing::toy_state;
using testing::toy_system;

TEST(Gro, KeepsItsColumnsAndNumbersSolventAfterTheSolute) {
    const ScratchFolder folder;
    State state = toy_state();
    state.velocities[6] = {-123.45678, 0.00004, 1e30};
    File file(folder.path() / "a.gro", File::Mode::write);
    write_gro(file, toy_system(), {0, 0, state.box, state.positions, state.velocities});
    const std::string text = file.read_all();
    EXPECT_TRUE(text.starts_with(
        "toy\n   36\n    7BEA     C1    1   1.000   1.000   2.500  0.3500  0.1500 -0.2000\n"));
    EXPECT_NE(text.find("\n    9SOL     OW    7   0.100   0.200   0.500-123.456  0.0000999999.0\n"),
              text.npos);
    EXPECT_TRUE(
        text.ends_with("\n   3.00000   3.00000   3.00000   0.00000   0.00000   1.00000"
                       "   0.00000  -1.00000   1.00000\n"));
}

TEST(Xtc, RefusesWhatItCannotHold) {
    State state = toy_state();
    for (const double value : {std::nan(""), 2e6}) {
        state.positions[3].y = value;
        EXPECT_THROW(encode_xtc({0, 0, state.box, state.positions}, 1000), std::runtime_error);
    }
}

TEST(Trr, TheLastWholeFrameWithVelocitiesIsRead) {
    const ScratchFolder folder;
    const State state = toy_state();
    const auto frame = [&](int step, std::span<const Vec3> velocities) {
        return encode_trr({step, 0, state.box, state.positions, velocities});
    };
    const std::string cut = frame(4, state.velocities).substr(0, 500);
    const State read = read_last_trr_frame(folder.write(
        "a.trr", frame(1, state.velocities) + frame(2, state.velocities) + frame(3, {}) + cut));
    EXPECT_EQ(read.step, 2);
    EXPECT_EQ(read.box, state.box);
    EXPECT_LT(length(read.positions.at(35) - state.positions[35]), 1e-6);
    EXPECT_LT(length(read.velocities.at(35) - state.velocities[35]), 1e-6);
    EXPECT_THROW(read_last_trr_frame(folder.write("b.trr", cut)), InputError);
}

TEST(H5md, RewindingRepairsAFileWhoseIndicesAreDestroyed) {
    const ScratchFolder folder;
    const auto path = folder.path() / "a.h5md";
    State state = toy_state();
    const auto append = [&](H5md& file, int first, int end) {
        for (int step = first; step < end; ++step) {
            state.positions[0].x = step;
            file.append({step, 0, state.box, state.positions});
        }
    };
    OutputPosition position;
    {
        H5md file(path, {36}, nullptr);
        append(file, 0, 300);
        position = file.output_position();
        append(file, 1000, 1300);
    }
    // Positions stay out of the output position, but for the odd frame that fills a hole.
    EXPECT_GE(position.length - std::ssize(position.mutable_bytes), 295 * 36 * 12);
    for (const ByteRange& range : position.mutable_ranges) {
        File(path, File::Mode::write).write(range.offset, std::string(range.length, 'x'));
    }
    ASSERT_EQ(obstacle_to_rewinding(path, position), "");
    rewind_to(path, position);
    {
        H5md file(path, {36}, &position);
        append(file, 300, 400);
    }
    const auto positions = hdf5::Object::open_file(path, false).open("particles/system/position");
    const auto steps = positions.read<std::int64_t>("step");
    const auto values = positions.read<float>("value");
    ASSERT_EQ(steps.size(), 400U);
    for (int frame = 0; frame < 400; ++frame) {
        ASSERT_EQ(steps[frame], frame);
        ASSERT_EQ(values.at(frame * 36 * 3), frame);
    }
}

Checkpoint full_checkpoint() {
    Checkpoint checkpoint{.state = toy_state(),
                          .anchor = toy_state(),
                          .first_box = Box::rectangular(1, 2, 3),
                          .fingerprint = {{"dt", "0.002"}}};
    checkpoint.state.step = 5'000'000'003;
    checkpoint.state.seed = ~0ULL;
    checkpoint.state.coupling.chain_velocities = {0.1, 0.2};
    checkpoint.state.coupling.box_velocity = outer({1, 2, 3}, {4, 5, 6});
    checkpoint.state.coupling.bath_energy = 1.0 / 3;
    checkpoint.state.lists = {Box::rectangular(4, 5, 6), 300, 99};
    checkpoint.anchor->velocities.clear();
    checkpoint.statistics = {
        {"Bond"}, {{3, 1, 2, -1, 4}}, {{1, 4, 0, 4, 4}}, 17, {{2, 1}, {2, 5}, 7}};
    checkpoint.outputs = {{".h5md", 1LL << 40, 0xfedcba98, {{5, 3}}, std::string("a\0\xff", 3)}};
    return checkpoint;
}

void expect_is_full_checkpoint(const Checkpoint& read) {
    const Checkpoint written = full_checkpoint();
    EXPECT_EQ(read.state.step, written.state.step);
    EXPECT_EQ(read.state.seed, written.state.seed);
    EXPECT_EQ(read.state.box, written.state.box);
    EXPECT_EQ(read.state.positions, written.state.positions);
    EXPECT_EQ(read.state.velocities, written.state.velocities);
    EXPECT_EQ(read.state.coupling, written.state.coupling);
    EXPECT_EQ(read.state.lists, written.state.lists);
    EXPECT_EQ(read.anchor.value().positions, written.anchor->positions);
    EXPECT_TRUE(read.anchor->velocities.empty());
    EXPECT_EQ(read.first_box, written.first_box);
    EXPECT_EQ(read.fingerprint, written.fingerprint);
    EXPECT_EQ(read.statistics.whole_run.at(0).min, -1);
    EXPECT_EQ(read.statistics.frame_step, 17);
    EXPECT_EQ(read.statistics.conserved_energy.co_deviations, 7);
    EXPECT_EQ(read.outputs.at(0).length, 1LL << 40);
    EXPECT_EQ(read.outputs[0].tail_checksum, 0xfedcba98);
    EXPECT_EQ(read.outputs[0].mutable_bytes, written.outputs[0].mutable_bytes);
}

TEST(Checkpoint, HoldsEverythingExactly) {
    const ScratchFolder folder;
    const Prefix prefix(folder.path() / "a");
    write_checkpoint(prefix, full_checkpoint());
    expect_is_full_checkpoint(read_checkpoint(prefix.checkpoint()));
}

TEST(Checkpoint, AnyChangedByteOrLostTailIsNoticed) {
    const ScratchFolder folder;
    const Prefix prefix(folder.path() / "a");
    write_checkpoint(prefix, full_checkpoint());
    const std::string good = read_file(prefix.checkpoint());
    for (std::size_t place = 0; place < good.size(); place += place < 80 ? 1 : 499) {
        std::string bad = good;
        bad[place] ^= 4;
        EXPECT_THROW(read_checkpoint(folder.write("bad.h5", bad)), InputError) << place;
        EXPECT_THROW(read_checkpoint(folder.write("bad.h5", good.substr(0, place))),
                     DamagedCheckpoint)
            << place;
    }
}

TEST(Checkpoint, AStateThatIsNotFiniteNeverReplacesAGoodOne) {
    const ScratchFolder folder;
    const Prefix prefix(folder.path() / "a");
    Checkpoint checkpoint = full_checkpoint();
    write_checkpoint(prefix, checkpoint);
    checkpoint.state.velocities[9].z = std::nan("");
    EXPECT_THROW(write_checkpoint(prefix, checkpoint), std::runtime_error);
    expect_is_full_checkpoint(read_checkpoint(prefix.checkpoint()));
}

TEST(Fingerprint, NamesWhatDiffersAndNothingElse) {
    System system = toy_system();
    Settings settings;
    const Fingerprint before = fingerprint_of(system, settings);
    settings.steps = 99;
    settings.seed = 4;
    EXPECT_TRUE(differences(before, fingerprint_of(system, settings)).empty());
    settings.time_step = 0.002;
    system.molecule_types[1].atoms[2].charge = 0.4;
    EXPECT_EQ(
        differences(before, fingerprint_of(system, settings)),
        (std::vector<std::string>{"dt was '0.001' and is now '0.002'", "the charges changed"}));
}

TEST(Statistics, SurviveALargeOffset) {
    Trend trend;
    for (int point = 0; point < 5; ++point) trend.add(1e7 + point, -1e9 + 0.5 * point);
    EXPECT_NEAR(trend.slope(), 0.5, 1e-9);
    EXPECT_NEAR(trend.value.standard_deviation(), std::sqrt(0.5), 1e-9);
    EXPECT_EQ(trend.value.max, -1e9 + 2);
}

TEST(Background, KeepsOrderAndDoesNothingAfterAFailure) {
    std::vector<int> done;
    Background background(2);
    for (int task = 0; task < 5; ++task) background.post([&done, task] { done.push_back(task); });
    background.post([] { throw std::length_error("full"); });
    EXPECT_THROW((background.post([&] { done.push_back(9); }), background.wait_until_idle()),
                 std::length_error);
    EXPECT_EQ(done, (std::vector{0, 1, 2, 3, 4}));
}

TEST(Chart, ALongSeriesIsSmallAndKeepsItsSpike) {
    std::vector<double> x(100000), y(100000);
    std::iota(x.begin(), x.end(), 0.0);
    y[54321] = 1;
    const std::string svg = line_chart(x, {{y}}, "step");
    EXPECT_LT(svg.size(), 20000U);
    EXPECT_NE(svg.find(",18.1 "), svg.npos);
}

TEST(Chart, ARunningMeanIsCentredAndPassesOverWhatIsNotFinite) {
    const std::vector<double> values = {1, 3, 8, std::nan(""), 2};
    EXPECT_EQ(running_mean(values, 1), (std::vector<double>{2, 4, 5.5, 5, 2}));
}

TEST(Progress, DurationsReadWell) {
    EXPECT_EQ(duration_text(59.4), "59 s");
    EXPECT_EQ(duration_text(425), "7 min 05 s");
    EXPECT_EQ(duration_text(12000), "3 h 20 min");
    EXPECT_EQ(duration_text(190000), "2 d 4 h");
}

}  // namespace
}  // namespace tessera::output
