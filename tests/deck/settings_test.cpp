#include "deck/samples.h"

namespace tessera::deck {
namespace {

Deck with_mdp(const std::string& mdp, const std::vector<std::string>& overrides = {}) {
    testing::DeckTexts texts = small_deck();
    texts.mdp = mdp;
    return texts.read(overrides);
}

Settings settings_of(const std::string& mdp, const std::vector<std::string>& overrides = {}) {
    const Deck deck = with_mdp(mdp, overrides);
    EXPECT_EQ(deck.count(Problem::Severity::error), 0) << testing::problems_of(deck);
    return deck.settings;
}

const std::string bath = "tc-grps = system\nref-t = 300\n";

TEST(Mdp, ReadsNamesAndValuesAsPeopleTypeThem) {
    const Settings settings = settings_of(
        "\xEF\xBB\xBFIntegrator\t=\tMD_VV ; d\xC3\xA9j\xC3\xA0 = vu\r\nDT=2.e-3\r\nnsteps = 1e6\r\n"
        "title = a = b\r\nns_type = grid\r\nnstxtcout = 7\r\nrvdw =\r\nvdw_type = Shift\r\n"
        "unconstrained_start = YES\r\nrvdwswitch = +.8");
    EXPECT_EQ(settings.integrator, Integrator::velocity_verlet);
    EXPECT_EQ(settings.time_step, 0.002);
    EXPECT_EQ(settings.steps, 1'000'000);
    EXPECT_EQ(settings.output.compressed_interval, 7);
    EXPECT_TRUE(settings.continuation);
    EXPECT_EQ(settings.van_der_waals.modifier, Modifier::force_switch);
    EXPECT_EQ(settings.van_der_waals.switch_start, 0.8);
    EXPECT_EQ(settings.van_der_waals.cutoff, 1);
}

TEST(Mdp, OverridesReplaceAndClearValues) {
    const Settings settings = settings_of("dt = 0.004\nnsteps = 5\nfree-energy = yes",
                                          {"DT=0.003", "nsteps=", "free_energy=no"});
    EXPECT_EQ(settings.time_step, 0.003);
    EXPECT_EQ(settings.steps, 0);
    EXPECT_TRUE(reports(with_mdp("", {"dt"}), "--set: error: expected 'option = value'"));
}

TEST(Mdp, AcceptsTheOptionsOfMethodsThatAreOff) {
    const Settings settings = settings_of(
        "pcoupltype = surface-tension\ntau-p = 1 1\ntc-grps = nobody\npull = no\npull-coord1-k = "
        "9\n"
        "pull-print-com = yes\nsc-alpha = 0.5\nlj-pme-comb-rule = Lorentz-Berthelot\n"
        "deform = 0 0 0 0 0 0\ncolvars-active = false\nnnpot-modelfile = a.pt\nQMMMscheme = "
        "normal");
    EXPECT_EQ(settings.barostat.method, Barostat::none);
    EXPECT_TRUE(settings.thermostat.baths.empty());
}

TEST(Mdp, ListsEveryProblemWithItsLine) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"rcolumb = 1", "unknown option 'rcolumb'; did you mean 'rcoulomb'?"},
        {"rotaton = yes", "unknown option 'rotaton'; did you mean 'rotation'?"},
        {"dt = 0,002", "dt = 0,002: '0,002' has a comma"},
        {"tinit = nan", "tinit = nan: 'nan' is not a finite number"},
        {"nstlog = 2.5", "nstlog = 2.5: it must be a whole number"},
        {"nstxout = -1", "nstxout = -1: it must be zero or more"},
        {"nstxout = 2", "nstxout is already set on line 6"},
        {"nstvout = 9999999999", "nstvout = 9999999999: it is too large"},
        {"just words", "expected 'option = value'"},
        {"mts = yes", "mts = yes: Tessera does not support multiple time stepping; --set mts=no"},
        {"nwall = 2", "nwall = 2: walls need pbc = xy"},
        {"freezegrps = Protein", "freezegrps = Protein: freezedim needs three of Y or N"},
        {"pbc = no", "pbc = no: Tessera does not support this"},
        {"integrator = l-bfgs", "integrator = l-bfgs: Tessera does not support this"},
        {"constraints = hbond",
         "constraints = hbond: the choices are none, h-bonds, all-bonds; "
         "did you mean 'h-bonds'?"},
        {"define = POSRES", "define = POSRES: 'POSRES' should be -DNAME"},
        {"rcoulomb = 2.1", "rcoulomb = 2.1: the cut-off must be below half the box"},
    };
    std::string mdp;
    for (const auto& [line, message] : cases) mdp += line + "\n";
    const Deck deck = with_mdp(mdp);
    int number = 0;
    for (const auto& [line, message] : cases) {
        EXPECT_TRUE(reports(deck, "run.mdp:" + std::to_string(++number) + ": error: " + message));
    }
}

TEST(Mdp, RefusesImpossibleCombinations) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"rvdw = 1.2", "must not exceed rcoulomb"},
        {"rvdw = 0.9", "only with coulombtype = PME"},
        {"coulombtype = pme\npme-order = 8", "orders 4 to 6"},
        {"vdwtype = pme\nvdw-modifier = force-switch", "takes only potential-shift or none"},
        {"vdwtype = switch\nrvdw-switch = 1", "must be below rvdw"},
        {"verlet-buffer-tolerance = -1\nrlist = 0.9", "at least rcoulomb and rvdw"},
        {"gen-vel = yes\ncontinuation = yes", "contradict continuation"},
        {"pcoupl = c-rescale\n" + piston, "needs a temperature"},
        {"pcoupl = berendsen\npcoupltype = semi-isotropic\n" + piston, "needs 2 values"},
        {"tcoupl = v-rescale\ntau-t = 1 1\n" + bath, "one value for each of the 1 groups"},
        {"integrator = sd", "needs tc-grps"},
        {"coulombtype = pme\nfourierspacing = 1e-9", "limit of 4096 points"},
    };
    for (const auto& [mdp, message] : cases) EXPECT_TRUE(reports(with_mdp(mdp), message));
}

// The expected values are those of grompp 2022.5.
TEST(Mdp, AlignsEnergyIntervalsAsGromacsDoes) {
    EXPECT_EQ(settings_of("nstenergy = 250").output.energy_interval, 300);
    EXPECT_EQ(settings_of("nstenergy = 20").output.measure_interval, 20);
    EXPECT_EQ(
        settings_of("nstcalcenergy = -1\nnstlist = 40\nnstenergy = 30").output.measure_interval,
        10);
}

TEST(Mdp, ChoosesTheGridAsGromacsDoes) {
    for (const auto& [points, size] : std::map<int, int>{
             {3, 6}, {30, 32}, {43, 44}, {45, 48}, {85, 96}, {101, 104}, {138, 144}}) {
        const std::string spacing = std::to_string(4 / (points - 0.5));
        EXPECT_EQ(settings_of("coulombtype = PME\nfourier-nz = 31\nfourierspacing = " + spacing)
                      .mesh.grid,
                  (std::array{size, size, 31}));
    }
    EXPECT_EQ(settings_of("fourier-nx = 10").mesh.grid, (std::array{0, 0, 0}));
}

TEST(Mdp, ReadsAnnealingAndPressureTensors) {
    const Settings settings =
        settings_of(bath +
                    "tcoupl = nose-hoover\ntau-t = 2\nannealing = periodic\nannealing-npoints = 2\n"
                    "annealing-time = 0 5\nannealing-temp = 10 20\npcoupl = parrinello-rahman\n"
                    "pcoupltype = anisotropic\nref-p = 1 2 3 4 5 6\ncompressibility = 1 1 1 0 0 0");
    const HeatBath& annealed = settings.thermostat.baths.at(0);
    EXPECT_EQ(annealed.annealing, Annealing::periodic);
    EXPECT_EQ(annealed.annealing_times, (std::vector{0.0, 5.0}));
    EXPECT_EQ(annealed.annealing_temperatures, (std::vector{10.0, 20.0}));
    EXPECT_EQ(settings.thermostat.chain_length, 1);
    EXPECT_EQ(settings.barostat.pressure, (Matrix3{{{1, 4, 5}, {4, 2, 6}, {5, 6, 3}}}));
}

TEST(Mdp, NotesShakeAndAStartAtRest) {
    const Deck deck = with_mdp("constraint-algorithm = shake\nshake-tol = 1e-6");
    EXPECT_EQ(deck.settings.constraints.shake_tolerance, 1e-6);
    EXPECT_TRUE(reports(deck, "run.mdp:1: note: LINCS stands in for SHAKE"));
    EXPECT_TRUE(reports(deck, "note: there are no velocities"));
    EXPECT_TRUE(with_mdp("gen-vel = yes").problems.empty());
}

}  // namespace
}  // namespace tessera::deck
