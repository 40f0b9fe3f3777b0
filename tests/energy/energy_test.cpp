// `tessera energy` as a user runs it.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "model/units.h"
#include "support/format.h"
#include "testing/commands.h"
#include "testing/decks.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

/// Two ions, 0.5 nm apart, with an unshifted Coulomb cut-off.
class EnergyCommand : public ::testing::Test {
protected:
    EnergyCommand() {
        folder_.write("run.mdp", "coulomb-modifier = none\nenergygrps = one\n");
        folder_.write("index.ndx", "[ System ]\n1 2\n[ one ]\n1\n");
        folder_.write("conf.gro", gro_text({{1, 1, 1}, {1.5, 1, 1}}, Box::rectangular(3, 3, 3)));
        write_topology("");
    }

    void write_topology(const std::string& terms) const {
        folder_.write("topol.top",
                      "[ defaults ]\n1 1\n[ atomtypes ]\nA 20 0 A 0 0\n[ moleculetype ]\nions 0\n"
                      "[ atoms ]\n1 A 1 ION A 1 1\n2 A 1 ION A 2 -1\n" +
                          terms + "\n[ system ]\nions\n[ molecules ]\nions 1\n");
    }

    Outcome run(const std::string& options) const {
        return run_command(format("cd '{}' && '{}' energy . --backend reference {}",
                                  folder_.path().string(), tessera_program(), options));
    }

    ScratchFolder folder_;
};

TEST_F(EnergyCommand, PrintsATable) {
    const Outcome outcome = run("");
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count("Potential"), 1) << outcome.output;
    EXPECT_EQ(outcome.count("-277.8709 kJ/mol"), 3) << outcome.output;
}

TEST_F(EnergyCommand, GivesJsonAndForces) {
    const Outcome outcome = run("--json --forces forces.txt > out.json");
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    const auto json = nlohmann::json::parse(read_file(folder_.path() / "out.json"));
    EXPECT_EQ(json.at("atoms"), 2);
    EXPECT_TRUE(json.at("pme_grid").is_null());
    EXPECT_NEAR(json.at("energies").at("Coulomb (SR)"), -2 * units::coulomb, 1e-9);
    EXPECT_NEAR(json.at("group_energies").at("Coul-SR:one-rest"), -2 * units::coulomb, 1e-9);
    EXPECT_NEAR(json.at("virial").at(0).at(0), units::coulomb, 1e-9);

    std::istringstream forces(read_file(folder_.path() / "forces.txt"));
    for (const double expected : {4.0, 0.0, 0.0, -4.0, 0.0, 0.0}) {
        double force = 1;
        forces >> force;
        EXPECT_NEAR(force, expected * units::coulomb, 1e-5);
    }
}

TEST_F(EnergyCommand, SaysWhenItCannotWriteTheForces) {
    const Outcome outcome = run("--forces missing/forces.txt");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.count("cannot write missing/forces.txt"), 1) << outcome.output;
}

TEST_F(EnergyCommand, FailsOnAnEnergyThatIsNotFinite) {
    write_topology("[ bonds ]\n1 2 7 0.4 100");
    const Outcome outcome = run("");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.count("\"FENE Bonds\" is not finite"), 1) << outcome.output;
}

void expect_check_passes(const std::string& arguments) {
    const Outcome outcome = run_command(format(
        "cd '{}' && decks/check '{}' {}", shared_folder().string(), tessera_program(), arguments));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
}

TEST(SharedDecks, AllMatchGromacsOnTheReference) {
    SKIP_WITHOUT_SHARED_FOLDER();
    expect_check_passes("bench/dhfr decks/*/ --backend reference");
}

}  // namespace
}  // namespace tessera::testing
