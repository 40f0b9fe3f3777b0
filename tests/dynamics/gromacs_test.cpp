// Short runs beside GROMACS in double precision.
#include <gtest/gtest.h>

#include "dynamics/systems.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"
#include "support/format.h"
#include "testing/commands.h"
#include "testing/decks.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

constexpr const char* common_options = R"(
nsteps = 12
dt = 0.002
coulombtype = reaction-field
rcoulomb = 0.6
rvdw = 0.6
rlist = 0.7
verlet-buffer-tolerance = -1
nstlist = 5
DispCorr = EnerPres
constraints = all-bonds
lincs-order = 8
lincs-iter = 2
gen-vel = yes
gen-seed = 1
nstcalcenergy = 4
nstcomm = 4
nstpcouple = 4
tc-grps = Water non-Water
tau-t = 0.2 0.3
ref-t = 450 50
tau-p = 0.5
ref-p = 500 100 300 0 0 0
compressibility = 4e-5 4e-5 4e-5 2e-5 2e-5 2e-5
)";

struct Case {
    const char* name;
    const char* options;
    double velocity_tolerance = 5e-4;  // RMS, relative
};

class BesideGromacs : public ::testing::TestWithParam<Case> {};

// GROMACS folds Nose-Hoover's friction and Parrinello-Rahman's strain into the following step.
const std::array cases = {
    Case{"velocity_verlet", "integrator = md-vv"},
    Case{"friction_alone",
         "integrator = sd\nannealing = single single\nannealing-npoints = 2 2\n"
         "annealing-time = 0 1 0 1\nannealing-temp = 0 0 0 0"},
    Case{"berendsen",
         "tcoupl = berendsen\nnsttcouple = 4\npcoupl = berendsen\npcoupltype = anisotropic"},
    Case{"nose_hoover", "tcoupl = nose-hoover\nnsttcouple = 4", 8e-3},
    Case{"isotropic", "pcoupl = parrinello-rahman", 2e-3},
    Case{"semi_isotropic", "pcoupl = parrinello-rahman\npcoupltype = semiisotropic", 2e-3},
    Case{"anisotropic", "pcoupl = parrinello-rahman\npcoupltype = anisotropic", 2e-3}};
INSTANTIATE_TEST_SUITE_P(, BesideGromacs, ::testing::ValuesIn(cases),
                         [](const auto& each) { return each.param.name; });

double box_difference(const Box& first, const Box& second) {
    return length(first.a - second.a) + length(first.b - second.b) + length(first.c - second.c);
}

TEST_P(BesideGromacs, EndsInTheSameState) {
    if (run_command("command -v gmx_d").status != 0) GTEST_SKIP() << "needs gmx_d";
    const std::filesystem::path peptide = source_folder() / "inputs/peptide";
    const ScratchFolder scratch;
    scratch.write("run.mdp", format("{}{}\n", common_options, GetParam().options));
    scratch.write("topol.top", read_file(peptide / "topol.top"));
    const auto gromacs =
        run_command(format("cd '{}' && gmx_d grompp -f run.mdp -c '{}/conf.gro' -maxwarn 9 && "
                           "gmx_d editconf -f topol.tpr -o conf.gro && gmx_d mdrun -nt 1 -pin off",
                           scratch.path().string(), peptide.string()));
    ASSERT_EQ(gromacs.status, 0) << gromacs.output;

    const deck::Deck deck = load_input(scratch.path(), {"gen-vel=no"});
    const auto simulation = reference::make_simulation(deck.system, deck.settings, deck.state);
    simulation->constrain_start();
    simulation->advance(deck.settings.steps);
    const State actual = simulation->state();
    std::filesystem::rename(scratch.path() / "confout.gro", scratch.path() / "conf.gro");
    const State expected = load_input(scratch.path(), {"gen-vel=no"}).state;

    double difference = 0, size = 0;
    for (int atom = 0; atom < size_of(actual.velocities); ++atom) {
        difference += square(length(actual.velocities[atom] - expected.velocities.at(atom)));
        size += square(length(expected.velocities[atom]));
    }
    EXPECT_LT(std::sqrt(difference / size), GetParam().velocity_tolerance);
    EXPECT_LT(position_difference(actual, expected), 0.002);  // the file has three decimals
    EXPECT_LT(box_difference(actual.box, expected.box),
              3e-5 + 0.02 * box_difference(deck.state.box, expected.box));
}

}  // namespace
}  // namespace tessera::testing
