#include <gtest/gtest.h>

#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "mpi/cores.h"
#include "mpi/placement.h"
#include "support/arithmetic.h"
#include "support/format.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::domain {
namespace {

using testing::mpirun;
using testing::Outcome;
using testing::run_command;

const std::string scenario = "'" + testing::test_program("rank_scenarios") + "' ";
const std::string devices = "'" + testing::tessera_program() + "' devices ";

::testing::AssertionResult ends(const std::string& command, int status, const std::string& part,
                                int times = 1) {
    const Outcome outcome = run_command(command);
    return ::testing::AssertionResult(outcome.status == status && outcome.count(part) == times)
           << "status " << outcome.status << " after:\n"
           << outcome.output;
}

TEST(Ranks, CommunicateWithAndWithoutALauncher) {
    EXPECT_TRUE(ends(scenario + "communicate", 0, "1 ranks agree"));
    EXPECT_TRUE(ends(mpirun(3) + scenario + "communicate", 0, "3 ranks agree"));
}

TEST(Ranks, NeedNoWorkingMpiWithoutALauncher) {
    const std::string spoilt = "OMPI_MCA_pml=missing ";
    EXPECT_TRUE(ends(spoilt + scenario + "communicate", 0, "1 ranks agree"));
    EXPECT_EQ(run_command(spoilt + mpirun(2) + scenario + "communicate").count("agree"), 0);
}

TEST(Ranks, GetBackTheDriversThatTheirLauncherLost) {
    // As after the loader's cut, the parent holds the pieces and passes on only the first.
    std::string shell = "/bin/sh", option = "-c";
    std::string command = "test $(exec " + scenario + "drivers) = a.so:b.so:c.so; exit $?";
    std::string first = "OCL_ICD_FILENAMES=a.so", second = "b.so", third = "c.so", other = "A=1";
    const std::array<char*, 4> arguments = {shell.data(), option.data(), command.data()};
    const std::array<char*, 5> pieces = {first.data(), second.data(), third.data(), other.data()};
    pid_t child = 0;
    ASSERT_EQ(posix_spawn(&child, shell.c_str(), nullptr, nullptr, arguments.data(), pieces.data()),
              0);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

TEST(Ranks, SleepOnceTheyHaveEnded) {
    EXPECT_TRUE(ends(mpirun(2) + scenario + "outlast", 0, "slept"));
}

TEST(Failure, OnEveryRankIsReportedOnce) {
    EXPECT_TRUE(ends(mpirun(3) + scenario + "all-fail", 2, "error: planted"));
}

TEST(Failure, OnSomeRanksEndsThoseThatWait) {
    EXPECT_TRUE(ends(mpirun(3) + scenario + "others-fail", 1, "error: planted"));
}

TEST(Failure, OnOneRankIsNotLostWhenTheOthersFinish) {
    EXPECT_TRUE(ends(mpirun(2) + scenario + "last-fails-as-others-end", 2, "error: planted"));
}

TEST(Failure, IsNotReplacedByASignalThatComesAfterIt) {
    // The message overfills the pipe, so the signal finds the program in the midst of it.
    const testing::ScratchFolder folder;
    const Outcome outcome = run_command(
        format("cd '{}'; mkfifo pipe; '{}' run '{}' --backend $(printf %0100000d 0) -o md 2>pipe & "
               "{{ head -c 1; kill $!; tr -d 0; }} <pipe; wait $!",
               folder.path().string(), testing::tessera_program(),
               (testing::source_folder() / "inputs/water").string()));
    EXPECT_EQ(outcome.status, 2) << outcome.output;
    EXPECT_EQ(outcome.count("tessera: error:"), 1) << outcome.output;
}

TEST(Failure, OfAKilledRankEndsTheOthers) {
    EXPECT_TRUE(ends(mpirun(3) + scenario + "one-is-killed", 128 + SIGKILL, "error:", 0));
}

TEST(Failure, OfAStoppedRankEndsTheOthersButABusyOneDoesNot) {
    const std::string launch = "TESSERA_PATIENCE=1 " + mpirun(2) + scenario;
    EXPECT_TRUE(ends(launch + "one-is-stopped", 1, "rank 1 has given no sign of life for 1 s"));
    EXPECT_TRUE(ends(launch + "one-is-busy", 0, "error", 0));
}

TEST(Failure, OfABadVariableNamesIt) {
    EXPECT_TRUE(
        ends("TESSERA_PATIENCE=soon " + mpirun(2) + devices, 2, "TESSERA_PATIENCE must be"));
    EXPECT_TRUE(ends("TESSERA_TRANSPORT=pigeons " + mpirun(2) + scenario + "stalled-mailbox", 2,
                     "TESSERA_TRANSPORT must be"));
}

class StalledMailbox : public testing::DeviceTest {};
ON_DEVICES(StalledMailbox, testing::Target::cpu, testing::Target::cuda);

TEST_P(StalledMailbox, EndsEveryRank) {
    if (!device().capabilities().has_mailboxes) GTEST_SKIP() << "needs a device with mailboxes";
    const Outcome outcome = run_command("TESSERA_TRANSPORT=host-mailboxes TESSERA_PATIENCE=4 " +
                                        mpirun(2) + scenario + "stalled-mailbox");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.count("the mailbox of rank 0 has had no message from rank 1"), 1)
        << outcome.output;
    EXPECT_EQ(outcome.count("went on"), 0);
}

TEST(Failure, OfOneRankWithABadDeviceEndsTheOthers) {
    EXPECT_TRUE(ends(mpirun(1) + devices + ": -np 1 " + devices + "--device 99", 2, "device 99"));
}

TEST(Placement, RanksShareOutDevicesInBlocks) {
    const auto map = [](int ranks, int device_count) {
        std::string text;
        for (int rank = 0; rank < ranks; ++rank)
            text += std::to_string(mpi::device_of_rank(rank, ranks, device_count));
        return text;
    };
    EXPECT_EQ(map(2, 4), "01");
    EXPECT_EQ(map(4, 4), "0123");
    EXPECT_EQ(map(4, 2), "0011");
    EXPECT_EQ(map(5, 3), "00112");
    EXPECT_EQ(map(3, 1), "000");
}

TEST(Placement, RanksShareOutTheDevicesThatTheySee) {
    const auto map = [](const std::vector<std::string>& views) {
        std::string cards;
        for (int rank = 0; rank < size_of(views); ++rank)
            cards += views[rank].at(mpi::device_of_rank(rank, views, size_of(views[rank])));
        return cards;
    };
    EXPECT_EQ(map({"AB", "AB", "CD", "CD"}), "ABCD");
    EXPECT_EQ(map({"AB", "CD", "AB", "CD"}), "ACBD");
    EXPECT_EQ(map({"A", "B", "C"}), "ABC");
    EXPECT_EQ(map({"AB", "BA"}), "AB");
    EXPECT_EQ(map({"AB", "AB", "AB", "AB"}), "AABB");
}

TEST(Placement, WithoutAPlatformTheReferenceRunsAndSaysWhy) {
    const std::string bare =
        "OCL_ICD_VENDORS=/nonexistent OCL_ICD_FILENAMES= CUDA_VISIBLE_DEVICES= ";
    EXPECT_TRUE(ends(bare + devices, 0, "the slow reference backend runs"));
    EXPECT_TRUE(ends(bare + devices + "--backend opencl", 2, "tessera: error:"));
}

class PlacementOnPocl : public ::testing::Test {
protected:
    void SetUp() override {
        const gpu::Device* cpu = testing::device_for(testing::Target::cpu);
        if (cpu == nullptr || cpu->info().id != 0 ||
            !cpu->info().platform.starts_with("Portable")) {
            GTEST_SKIP() << "needs PoCL as the best OpenCL device";
        }
        cores = std::min<int>(cpu->capabilities().compute_units, mpi::allowed_cores().size());
        if (cores < 2) GTEST_SKIP() << "needs two cores";
    }

    int cores = 0;
};

TEST_F(PlacementOnPocl, RanksComputeOnTheirShareOfTheCores) {
    const auto units = [](int count) { return "compute units: " + std::to_string(count) + "\n"; };
    EXPECT_TRUE(ends(mpirun(2) + scenario + "compute", 0, units(cores / 2), 2));
    EXPECT_TRUE(ends(mpirun(1) + scenario + "compute", 0, units(cores)));
}

TEST_F(PlacementOnPocl, RanksSplitADeviceThatHasAllThreads) {
    EXPECT_TRUE(ends(
        "POCL_MAX_PTHREAD_COUNT=" + std::to_string(cores) + " " + mpirun(2) + scenario + "compute",
        0, "compute units: " + std::to_string(cores / 2) + "\n", 2));
}

TEST_F(PlacementOnPocl, TheReleasedVariableForGuestsChangesNothing) {
    EXPECT_TRUE(ends("TESSERA_GUESTS=1 " + mpirun(2) + scenario + "compute", 0,
                     "compute units: " + std::to_string(cores / 2) + "\n", 2));
}

TEST_F(PlacementOnPocl, WorksWithAHomeThatCannotBeWritten) {
    EXPECT_TRUE(ends("env -u POCL_CACHE_DIR XDG_CACHE_HOME=/proc " + scenario + "compute", 0,
                     "compute units"));
}

TEST_F(PlacementOnPocl, ABindingThatTheUserChoseIsKeptAndExplained) {
    EXPECT_TRUE(
        ends(mpirun(1) + "--bind-to hwthread " + devices + "--backend opencl", 0, "bound to 1 of"));
}

TEST_F(PlacementOnPocl, OnlyTheDefaultBindingOfOpenMpi5IsUndone) {
    // A shell under the name of that version's launcher binds its child to one core, as it does.
    const std::string launch =
        format("bash -c 'exec -a prterun bash -c \"taskset -c {} \\$0 compute; exit\" \"$@\"' - {}",
               mpi::allowed_cores().front(), scenario);
    EXPECT_TRUE(ends(launch, 0, format("compute units: {}\n", cores)));
    EXPECT_TRUE(ends(launch + "--bind-to core", 0, "compute units: 1\n"));
}

TEST_F(PlacementOnPocl, AllocationsBeyondAUlimitAreErrors) {
    const Outcome outcome =
        run_command("ulimit -v 1500000; POCL_MAX_PTHREAD_COUNT=2 " + scenario + "fill-memory");
    if (outcome.count("Sanitizer") > 0) GTEST_SKIP() << "sanitizers need more address space";
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.count("out of device memory"), 1) << outcome.output;
}

TEST_F(PlacementOnPocl, RanksTakeTheDevicesInTheOrderNamed) {
    const std::string two =
        "POCL_DEVICES='pthread pthread' " + mpirun(3) + devices + "--backend opencl ";
    EXPECT_TRUE(ends(two, 0, ": opencl device 0,", 2));
    EXPECT_TRUE(ends(two + "--device 1,0", 0, ": opencl device 1,", 2));
}

}  // namespace
}  // namespace tessera::domain
