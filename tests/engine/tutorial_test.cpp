#include <gmock/gmock.h>

#include <sstream>

#include "support/format.h"
#include "testing/commands.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

std::string shell_blocks_of(const std::string& markdown) {
    std::istringstream lines(markdown);
    std::string script;
    bool inside = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```")) {
            inside = line == "```sh";
        } else if (inside) {
            script += line + '\n';
        }
    }
    return script;
}

Outcome follow(const char* page, const ScratchFolder& folder) {
    folder.write("tutorial.sh", shell_blocks_of(read_file(source_folder() / page)));
    return run_command(
        format("cd '{}' && TESSERA='{}' PATH=\"$(dirname '{}'):$PATH\" bash -e tutorial.sh",
               folder.path().string(), source_folder().string(), tessera_program()));
}

TEST(Tutorial, RunsAsWritten) {
    if (run_command("command -v gmx").status != 0) GTEST_SKIP() << "needs gmx";
    const ScratchFolder folder;
    const Outcome outcome = follow("docs/tutorial.md", folder);
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_NE(read_file(folder.path() / "tutorial/md.json").find("\"steps\": 400"),
              std::string::npos);
    EXPECT_NE(read_file(folder.path() / "tutorial/md.html").find("Density"), std::string::npos);
    EXPECT_NE(read_file(folder.path() / "tutorial/gyrate.xvg").find(" 0.8 "), std::string::npos);
}

TEST(Tutorial, GivesAFreeEnergy) {
    if (run_command("command -v gmx").status != 0) GTEST_SKIP() << "needs gmx";
    const ScratchFolder folder;
    // Eight steps on the host, with a sample at each.
    folder.write("tutorial.sh",
                 format("tessera() {{ '{}' \"$@\" --backend reference; }}\n"
                        "cp() {{ command cp \"$@\" && sed -i '/^nstdhdl/s/100/1/' run.mdp; }}\n{}",
                        tessera_program(),
                        shell_blocks_of(read_file(source_folder() / "docs/free-energy.md"))));
    const Outcome outcome =
        run_command(format("cd '{}' && TESSERA='{}' STEPS=8 SKIP=0 bash -e tutorial.sh",
                           folder.path().string(), source_folder().string()));
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_THAT(read_file(folder.path() / "hydration/bar.txt"),
                ::testing::ContainsRegex("total +0 - +10, +DG +[0-9]+\\.[0-9]+ "));
}

TEST(Tutorial, LeadsFromAPullToAProfile) {
    if (run_command("command -v gmx").status != 0) GTEST_SKIP() << "needs gmx";
    const ScratchFolder folder;
    const Outcome outcome = follow("docs/umbrella.md", folder);
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    std::istringstream lines(read_file(folder.path() / "umbrella/profile.xvg"));
    int points = 0;
    for (std::string line; std::getline(lines, line);) {
        double distance = 0, free_energy = 0;
        if (!(std::istringstream(line) >> distance >> free_energy)) continue;
        EXPECT_NEAR(distance, 1.2, 0.25);
        points += free_energy != 0 ? 1 : 0;
    }
    EXPECT_GT(points, 15);
}

}  // namespace
}  // namespace tessera::testing
