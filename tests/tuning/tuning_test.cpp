#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "gpu/kernel_cache.h"
#include "run/make_simulation.h"
#include "support/format.h"
#include "testing/commands.h"
#include "testing/decks.h"
#include "testing/devices.h"
#include "testing/folders.h"
#include "tuning/benchmark.h"
#include "tuning/store.h"
#include "tuning/tuner.h"

namespace tessera::testing {
namespace {

using namespace tuning;
namespace fs = std::filesystem;

/// Like a real step: a bowl along each axis, some roughness, and two axes that depend on each
/// other.
class Terrain {
public:
    Terrain(const Shape& shape, int seed) : random_(seed) {
        std::uniform_real_distribution<double> uniform;
        for (const int levels : shape) {
            const double bottom = uniform(random_) * (levels - 1),
                         steepness = 0.005 + 0.025 * uniform(random_);
            std::vector<double>& effects = effects_.emplace_back();
            for (int level = 0; level < levels; ++level)
                effects.push_back(steepness * square(level - bottom) + 0.02 * uniform(random_));
        }
    }

    double time(const Point& point) const {
        double time = 1 + 0.004 * square(point[0] - point[1]);
        for (int axis = 0; axis < size_of(point); ++axis) time += effects_[axis][point[axis]];
        return time;
    }

    double noisy_time(const Point& point) {
        return time(point) * std::normal_distribution(1.0, 0.002)(random_);
    }

private:
    std::mt19937 random_;
    std::vector<std::vector<double>> effects_;
};

TEST(Exploration, ComesNearTheBestAfterATenthOfTheSpace) {
    const Shape shape = {3, 5, 5, 4, 2};
    for (int seed = 0; seed < 30; ++seed) {
        Terrain terrain(shape, seed);
        std::multiset<Point> measured;
        const Measure measure = [&](const Point& point) {
            measured.insert(point);
            return terrain.noisy_time(point);
        };
        const std::vector<Timing> found = explore(shape, measure, {usual_budget(shape)}, seed);
        const std::vector<Timing> all =
            measure_everything(shape, [&](const Point& point) { return terrain.time(point); });
        ASSERT_EQ(all.size(), 600u);
        EXPECT_EQ(measured.size(), 60u);
        EXPECT_EQ(found.size(), 60u) << "a point was measured twice";
        EXPECT_LT(terrain.time(found.front().point), 1.013 * all.front().time) << seed;
    }
}

TEST(Exploration, EndsWithTheSpaceOrTheTime) {
    int calls = 0;
    const Measure measure = [&](const Point&) { return ++calls; };
    EXPECT_EQ(explore({2, 3}, measure, {100}, 1).size(), 6u);
    calls = 0;
    EXPECT_EQ(explore({9, 9}, measure, {50, [&] { return calls / 5.0; }}, 1).size(), 5u);
    EXPECT_EQ(explore({9, 9}, measure, {50, [] { return 2.0; }}, 1).size(), 1u);
}

gpu::DeviceInfo some_gpu() {
    return {
        .backend = "cuda",
        .name = "Card",
        .driver = "1.0",
        .capabilities = {
            .is_gpu = true, .subgroup_size = 32, .max_group_size = 1024, .caps_registers = true}};
}

TEST(Tuner, NeverChoosesWhatFailsHoweverFast) {
    const Space space(some_gpu(), {}, {"pairs", "intervals"});
    const Timer timer = [](const Tuning& tuning) {
        if (tuning.pair_registers < 72) throw std::runtime_error("wrong forces");
        return tuning.pair_registers + 0.01 * tuning.pair_group;
    };
    Tuner tuner(space, timer, [](const std::string&) {});
    std::vector<Tuning> finalists = tuner.search({usual_budget(space.shape())});
    EXPECT_GT(tuner.rejected(), 0);
    finalists.push_back({.pair_registers = 56});
    EXPECT_EQ(fastest(tuner.race(finalists, 3)).tuning.pair_registers, 72);
}

TEST(Space, HoldsOnlyWhatCanMatter) {
    Settings settings;
    EXPECT_EQ(Space({.backend = "opencl"}, settings, {}).axes().size(), 2u);
    EXPECT_TRUE(Space(some_gpu(), settings, {"lanes"}).axes().empty());
    settings.pair_list.drift_tolerance = -1;
    EXPECT_TRUE(Space(some_gpu(), settings, {"intervals"}).axes().empty());
}

constexpr Tuning one_tuning = {.pair_group = 256, .prune_interval = 4, .search_interval = 40};
constexpr Tuning another_tuning = {.prune_batch = 1, .lanes = 1};

TEST(Store, KeepsATuningForEachDriverAndKindOfSystem) {
    const ScratchFolder folder;
    const Store store(folder.path() / "new");
    const deck::Deck water = load_input("water");
    gpu::DeviceInfo device = some_gpu();
    const std::string key = key_of(device, water.system, water.settings);
    store.save(key, one_tuning);
    EXPECT_EQ(store.load(key).tuning, one_tuning);

    System larger = water.system;
    larger.blocks[0].count *= 2;
    EXPECT_EQ(store.load(key_of(device, larger, water.settings)).tuning, Tuning{});
    device.driver = "1.1";
    EXPECT_EQ(store.load(key_of(device, water.system, water.settings)).tuning, Tuning{});
    EXPECT_THROW(Store(folder.write("file", "")).save(key, one_tuning), std::runtime_error);
}

TEST(Store, FallsBackOnTheDefaultsAfterAnyDamage) {
    const ScratchFolder folder;
    const Store store(folder.path());
    const auto expect_refusal = [&] {
        const Stored stored = store.load("key");
        EXPECT_EQ(stored.tuning, Tuning{});
        EXPECT_NE(stored.remark.find("damaged"), std::string::npos);
    };
    const fs::path path = store.save("key", one_tuning);
    const std::string sound = read_file(path);
    for (std::size_t at = 0; at < sound.size(); ++at) {
        std::string flipped = sound;
        flipped[at] ^= 6;  // turns a 4 into a 2, which is also on offer
        for (const std::string& text : {flipped, sound.substr(0, at)}) {
            std::ofstream(path) << text;
            expect_refusal();
        }
    }
    for (const Tuning& impossible : {Tuning{.pair_group = 0}, Tuning{.search_interval = 40}}) {
        store.save("key", impossible);
        expect_refusal();
    }
}

TEST(Store, ShowsReadersAWholeTuningWhileOthersWrite) {
    const ScratchFolder folder;
    const Store store(folder.path());
    store.save("key", one_tuning);
    std::atomic<int> broken = 0;
    const auto write_and_read = [&](const Tuning& tuning) {
        for (int round = 0; round < 200; ++round) {
            store.save("key", tuning);
            const Tuning seen = store.load("key").tuning;
            if (seen != one_tuning && seen != another_tuning) ++broken;
        }
    };
    std::thread other(write_and_read, another_tuning);
    write_and_read(one_tuning);
    other.join();
    EXPECT_EQ(broken, 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

class Track : public DeviceTest {};
ON_EVERY_BACKEND(Track);

TEST_P(Track, RejectsForcesThatDifferFromThoseOfTheDefaults) {
    deck::Deck water = load_input("water");
    const tuning::Benchmark track(device(), water.system, water.settings, water.state);
    EXPECT_GT(track.time({.prune_interval = 4, .search_interval = 20}), 0);

    // The track refers to the system, so this stands in for a kernel that is slightly wrong.
    water.system.molecule_types[0].atoms[0].charge *= 1.001;
    EXPECT_THROW(track.time({}), std::runtime_error);
}

/// Runs the program on water with a store of its own, and the usual kernel caches.
class Program {
public:
    Program() {
        const fs::path caches = gpu::user_cache_folder();
        fs::create_directory(folder_.path() / "tessera");
        for (const char* cache : {"pocl", "tessera/kernels"}) {
            if (fs::exists(caches / cache))
                fs::create_directory_symlink(caches / cache, folder_.path() / cache);
        }
    }

    Outcome operator()(const std::string& command, const std::string& options) const {
        return run_command(format("cd {0} && XDG_CACHE_HOME={0} {1} {2} {3}/inputs/water {4}",
                                  folder_.path().string(), tessera_program(), command,
                                  source_folder().string(), options));
    }

    std::string log_of_run(const std::string& options) const {
        const Outcome outcome =
            (*this)("run", "--backend opencl --no-self-check --steps 1 -o md " + options);
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return read_file(folder_.path() / "md.log");
    }

    Store store() const { return Store(folder_.path() / "tessera/tuning"); }

private:
    ScratchFolder folder_;
};

TEST(TuneCommand, StoresWhatRunThenUses) {
    const Program tessera;
    const Outcome tuned = tessera("tune", "--backend opencl --vary intervals --seconds 0.1");
    ASSERT_EQ(tuned.status, 0) << tuned.output;
    EXPECT_EQ(tuned.count("of 20 candidates; 0 rejected"), 1) << tuned.output;

    const deck::Deck water = load_input("water");
    const std::string key =
        key_of(gpu::open_device({.backend = "opencl"})->info(), water.system, water.settings);
    EXPECT_NE(tessera.store().load(key).remark.find(", from /"), std::string::npos);

    // Which tuning won is up to the clock, so the rest uses a known one.
    tessera.store().save(key, {.prune_interval = 4, .search_interval = 20});
    const std::string log = tessera.log_of_run("");
    EXPECT_NE(log.find("prune-interval 4, search-interval 20, from /"), std::string::npos) << log;
    EXPECT_NE(log.find("pruned every 4 steps"), std::string::npos);
    EXPECT_EQ(tessera.log_of_run("--no-tune").find("prune-interval"), std::string::npos);
}

TEST(TuneCommand, RefusesWhatItCannotTune) {
    const Program tessera;
    for (const char* options :
         {"--backend reference", "--seconds 0", "--vary colour", "--set integrator=steep",
          "--vary intervals --set verlet-buffer-tolerance=-1"}) {
        EXPECT_EQ(tessera("tune", options).status, 2) << options;
    }
}

TEST(StoredTuning, IsNotForDeterministicRunsOrSeveralRanks) {
    EXPECT_EQ(run::why_untuned({}, 1), "");
    EXPECT_NE(run::why_untuned({.deterministic = true}, 1), "");
    EXPECT_NE(run::why_untuned({}, 2), "");
}

}  // namespace
}  // namespace tessera::testing
