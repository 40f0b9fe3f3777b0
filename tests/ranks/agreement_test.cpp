#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "support/format.h"
#include "testing/commands.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

/// Two copies of a deck of two atoms, in the folders "a" and "b", as on two nodes' own disks.
class TwoNodes : public ::testing::Test {
protected:
    TwoNodes() {
        for (const std::string node : {"a", "b"}) {
            fs::create_directory(path(node));
            folder.write(node + "/run.mdp", "nsteps = 2\n");
            write_topology(node, 1);
            write_coordinates(node, 1.4);
        }
    }

    fs::path path(const std::string& name) const { return folder.path() / name; }

    void write_topology(const std::string& node, double epsilon) const {
        folder.write(node + "/topol.top",
                     format("[ defaults ]\n1 2\n[ atomtypes ]\nA 40 0 A 0.34 {}\n[ moleculetype ]\n"
                            "M 0\n[ atoms ]\n1 A 1 M A 1\n[ system ]\ntwo\n[ molecules ]\nM 2\n",
                            epsilon));
    }

    void write_coordinates(const std::string& node, double x) const {
        folder.write(node + "/conf.gro",
                     format("two\n2\n    1M        A    1   1.000   1.000   1.000\n"
                            "    2M        A    2{:8.3f}   1.000   1.000\n3 3 3\n",
                            x));
    }

    Outcome alone(const std::string& node, const std::string& arguments,
                  const std::string& variables = "") const {
        return run_command(format("cd '{}' && {} '{}' {} --backend reference", path(node).string(),
                                  variables, program, arguments));
    }

    /// What two ranks say as they refuse to start, which they must do once and with status 2.
    std::string refusal(const std::string& arguments, const std::string& more_for_second = "",
                        const std::string& second_program = tessera_program()) const {
        const Outcome outcome = run_command(format(
            "{}-wdir '{}' '{}' {} : -np 1 -wdir '{}' '{}' {} {}", mpirun(1), path("a").string(),
            program, arguments, path("b").string(), second_program, arguments, more_for_second));
        EXPECT_EQ(outcome.status, 2) << outcome.output;
        EXPECT_EQ(outcome.count("tessera: error:"), 1) << outcome.output;
        EXPECT_FALSE(fs::exists(path("a/md.lock")));
        return outcome.output;
    }

    const ScratchFolder folder;
    const std::string program = tessera_program();
};

TEST_F(TwoNodes, RefuseDifferentDecks) {
    write_topology("b", 1.1);
    write_coordinates("b", 1.5);
    folder.write("b/run.mdp", "nsteps = 3\n");
    for (const char* command :
         {"run . -o md", "energy .", "compare . --backend reference --backend opencl"}) {
        EXPECT_THAT(refusal(command),
                    AllOf(HasSubstr("different decks"), HasSubstr("the coordinates: not the same"),
                          HasSubstr("the Lennard-Jones parameters: not the same"),
                          HasSubstr("nsteps: '2' on rank 0, '3' on rank 1")));
    }
    EXPECT_FALSE(fs::exists(path("a/md.log")));
}

TEST_F(TwoNodes, ShowAnErrorThatOnlyOneHas) {
    fs::remove(path("b/topol.top"));
    EXPECT_THAT(refusal("run . -o md"), AllOf(HasSubstr("topol.top"), HasSubstr("ank 1")));
}

TEST_F(TwoNodes, RefuseDifferentOptions) {
    EXPECT_THAT(refusal("run . -o md", "--deterministic --steps 5"),
                AllOf(HasSubstr("--steps: 'not given' on rank 0, '5' on rank 1"),
                      HasSubstr("--deterministic")));
}

TEST_F(TwoNodes, RefuseDifferentBuilds) {
    fs::copy_file(program, path("other"));
    std::ofstream(path("other"), std::ios::app) << "rebuilt";
    EXPECT_THAT(refusal("energy .", "", path("other")), HasSubstr("different builds"));
}

TEST_F(TwoNodes, RefuseSavedStatesThatTheyDoNotShare) {
    ASSERT_EQ(alone("a", "run . -o md").status, 0);
    const std::string log = read_file(path("a/md.log"));
    const std::string resume = "run . -o md --resume --steps 9";
    const std::string new_stage = "run . -o next -t md.checkpoint.h5";
    EXPECT_THAT(refusal(resume), HasSubstr("'step 2' on rank 0, 'none' on rank 1"));
    EXPECT_THAT(refusal(new_stage), AllOf(HasSubstr("On rank 1"), HasSubstr("no such file")));

    write_coordinates("b", 1.5);
    ASSERT_EQ(alone("b", "run . -o md").status, 0);
    write_coordinates("b", 1.4);
    for (const std::string& command : {resume, new_stage})
        EXPECT_THAT(refusal(command), HasSubstr("the coordinates: not the same"));
    EXPECT_EQ(read_file(path("a/md.log")), log);
}

TEST_F(TwoNodes, ALauncherThatMpiDoesNotRecogniseIsRefused) {
    for (const char* variable : {"PMI_SIZE=2", "SLURM_STEP_NUM_TASKS=4"}) {
        const Outcome outcome = alone("a", "run . -o md", variable);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.output, AllOf(HasSubstr("does not recognise"), HasSubstr(variable)));
    }
    for (const char* command : {"rerun . --trajectory conf.gro -o md", "energy .", "mdrun"}) {
        const Outcome outcome = alone("a", command, "SLURM_STEP_NUM_TASKS=2");
        EXPECT_EQ(outcome.status, 2) << command;
        EXPECT_THAT(outcome.output, HasSubstr("does not recognise")) << command;
    }
    const std::string check = format("'{}' check '{}'", program, path("a").string());
    EXPECT_EQ(run_command("SLURM_STEP_NUM_TASKS=2 " + check).status, 0);
    EXPECT_FALSE(fs::exists(path("a/md.log")));
    for (const char* variables :
         {"SLURM_STEP_NUM_TASKS=1", "SLURM_NTASKS=4", "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1",
          "SLURM_STEP_NUM_TASKS=4 OMPI_COMM_WORLD_SIZE=1"}) {
        EXPECT_EQ(alone("a", "energy .", variables).status, 0) << variables;
    }
}

// With locks that hold within one host, a run elsewhere shows only in the file that it writes.
TEST_F(TwoNodes, ALockThatAnotherHostKeepsAliveIsRespected) {
    folder.write("a/md.lock", "elsewhere 77 0\n");
    const std::jthread holder([&](const std::stop_token& stop) {
        for (int beat = 1; !stop.stop_requested(); ++beat) {
            folder.write("a/md.lock", format("elsewhere 77 {}\n", beat));
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    });
    const Outcome outcome = alone("a", "run . -o md");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr("another run is writing md.*, on elsewhere"));
}

TEST_F(TwoNodes, ALockThatAnotherHostLeftBehindDoesNotBlockAResume) {
    ASSERT_EQ(alone("a", "run . -o md").status, 0);
    folder.write("a/md.lock", "elsewhere 77 5\n");
    const Outcome outcome = alone("a", "run . -o md --resume --steps 4");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.output, HasSubstr("Resuming at step 2"));
    EXPECT_FALSE(fs::exists(path("a/md.lock")));
}

TEST_F(TwoNodes, AMeshThatDoesNotFitIsRefusedOnEveryBackend) {
    folder.write("a/run.mdp", "coulombtype = PME\nfourierspacing = 0.003\n");
    for (const char* backend : {"reference", "auto --no-self-check"}) {
        // A GPU's driver would not start under the limit.
        const Outcome outcome = run_command(
            format("ulimit -v 3500000; POCL_MAX_PTHREAD_COUNT=2 CUDA_VISIBLE_DEVICES= '{}' energy "
                   "'{}' --backend {}",
                   program, path("a").string(), backend));
        if (outcome.count("Sanitizer") > 0) GTEST_SKIP() << "sanitizers need more address space";
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.output, AllOf(HasSubstr("the PME grid 10"), HasSubstr("GiB of memory"),
                                          HasSubstr("fourierspacing")));
    }
}

}  // namespace
}  // namespace tessera::testing
