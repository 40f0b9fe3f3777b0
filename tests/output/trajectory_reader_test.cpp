#include "output/trajectory_reader.h"

#include <gtest/gtest.h>

#include <random>

#include "output/gro.h"
#include "output/toy.h"
#include "output/trr.h"
#include "output/xtc.h"
#include "support/arithmetic.h"
#include "testing/folders.h"

namespace tessera::output {
namespace {

class TrajectoryReaderTest : public ::testing::Test {
protected:
    struct Result {
        std::vector<StoredFrame> frames;
        std::string messages;
    };

    Result read(const std::string& name, const std::string& bytes, int atoms) const {
        Result result;
        try {
            TrajectoryReader reader(folder.write(name, bytes), atoms);
            while (auto frame = reader.next()) result.frames.push_back(std::move(*frame));
            for (const std::string& warning : reader.warnings()) result.messages += warning;
        } catch (const InputError& error) {
            result.messages = error.what();
        }
        return result;
    }

    Result read(const std::string& name, const std::string& bytes) const {
        return read(name, bytes, size_of(state.positions));
    }

    std::string encode(const std::string& name, int step) const {
        const Frame frame{step, 0.5 * step, state.box, state.positions};
        if (name.ends_with(".xtc")) return encode_xtc(frame, 1000);
        if (name.ends_with(".trr")) return encode_trr(frame);
        File file(folder.write("one.gro", ""), File::Mode::write);
        write_gro(file, testing::toy_system(), frame);
        return file.read_all();
    }

    static void expect_message(const Result& result, const char* part) {
        EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, result.messages);
    }

    testing::ScratchFolder folder;
    State state = testing::toy_state();
    const std::vector<std::string> names = {"a.xtc", "a.trr", "a.gro"};
};

TEST_F(TrajectoryReaderTest, XtcComesBackAtEveryWidthOfItsNumbers) {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (const int atoms : {3, 9, 10, 200}) {
        for (const double spread : {0.0, 0.3, 40.0, 3000.0, 90000.0}) {
            std::vector<Vec3> positions;
            for (int atom = 0; atom < atoms; ++atom) {
                const Vec3 draw{uniform(random), uniform(random), uniform(random)};
                positions.push_back(atom % 7 == 0 ? spread * draw
                                                  : positions.back() + spread / 20 * draw);
            }
            const Result result =
                read("a.xtc", encode_xtc({7, 0.25, state.box, positions}, 1000), atoms);
            ASSERT_EQ(result.frames.size(), 1U) << result.messages;
            for (int atom = 0; atom < atoms; ++atom) {
                ASSERT_LT(length(result.frames[0].positions.at(atom) - positions[atom]),
                          0.00087 + 4e-7 * spread);
            }
        }
    }
}

TEST_F(TrajectoryReaderTest, ManyFramesKeepTheirOrder) {
    std::string bytes;
    for (int step = 0; step < 300; ++step) bytes += encode("a.xtc", step);
    const Result result = read("a.xtc", bytes);
    ASSERT_EQ(result.frames.size(), 300U);
    for (int step = 0; step < 300; ++step) {
        EXPECT_EQ(result.frames[step].step, step);
        EXPECT_EQ(result.frames[step].time, 0.5 * step);
    }
    EXPECT_EQ(TrajectoryReader(folder.path() / "a.xtc", 36).next()->box, state.box);
}

TEST_F(TrajectoryReaderTest, AFrameThatIsCutShortAnywhereIsLeftOutWithAWarning) {
    for (const std::string& name : names) {
        const std::string frame = encode(name, 1);
        for (std::size_t lost = 2; lost < frame.size(); lost += 1 + lost / 8) {
            const Result result = read(name, frame + frame.substr(0, frame.size() - lost));
            EXPECT_EQ(result.frames.size(), 1U) << name << " " << lost;
            expect_message(result, "frame 1: left out, since the file ends within it");
        }
        expect_message(read(name, frame.substr(0, 100)), "holds no whole frame");
        expect_message(read(name, ""), "holds no frame");
    }
}

TEST_F(TrajectoryReaderTest, FaultsAreNamed) {
    for (const std::string& name : names)
        expect_message(read(name, encode(name, 0), 35), "it has 36 atoms, and the deck has 35");
    expect_message(read("a.xtc", encode("a.trr", 0)), "frame 0: there is no XTC frame at byte 0");
    expect_message(read("a.gro", encode("a.trr", 0)), "it is not text");
    expect_message(read("a.h5md", encode("a.trr", 0)), "cannot read");
    expect_message(read("a.dcd", ""), "a trajectory must be");
    expect_message(read("a.trr", encode_trr({0, 0, state.box, {}, state.velocities})),
                   "holds no frame with positions");

    std::string second = encode("a.gro", 1);
    second.replace(second.find("1.000"), 5, "1.x00");
    expect_message(read("a.gro", encode("a.gro", 0) + second), "frame 1: line 42: ");

    state.box = {};
    expect_message(read("a.xtc", encode("a.xtc", 0)), "it has no box");
    state.positions[4].y = std::nan("");
    expect_message(read("a.trr", encode("a.trr", 0)), "atom 5 is at");
}

TEST_F(TrajectoryReaderTest, DamageGivesAMessageOrAWholeFrame) {
    std::mt19937 random(3);
    for (const std::string& name : names) {
        const std::string sound = encode(name, 0);
        for (int trial = 0; trial < 150; ++trial) {
            std::string bytes = sound;
            bytes[random() % bytes.size()] = static_cast<char>(random());
            const Result result = read(name, bytes);
            EXPECT_FALSE(result.frames.empty() && result.messages.empty());
            for (const StoredFrame& frame : result.frames) EXPECT_EQ(frame.positions.size(), 36U);
        }
    }
}

}  // namespace
}  // namespace tessera::output
