#include "output/settings_list.h"

#include <gmock/gmock.h>

#include <set>

#include "output/fingerprint.h"
#include "output/log.h"
#include "output/toy.h"

namespace tessera::output {
namespace {

using ::testing::ElementsAre;
using testing::toy_system;

TEST(SettingsList, HasEachNameOnceAndReachesTheLog) {
    const Settings settings = {.steps = 1234, .generate_velocities = VelocityGeneration{}};
    const std::string log = log_deck(toy_system(), settings);
    std::set<std::string> names;
    for (const ListedSetting& setting : list_settings(settings)) {
        EXPECT_TRUE(names.insert(setting.name).second) << setting.name;
        EXPECT_EQ(log.find("  " + setting.name + " ") != log.npos, setting.name != "annealing")
            << setting.name;
    }
    EXPECT_THAT(log, ::testing::ContainsRegex("nsteps +1234\n"));
}

TEST(SettingsList, LetsOnlyTheseChangeInDynamics) {
    std::vector<std::string> free;
    for (const ListedSetting& setting : list_settings({})) {
        if (setting.on_resume == OnResume::may_change) free.push_back(setting.name);
    }
    EXPECT_THAT(free, ElementsAre("nsteps", "reduced units", "continuation", "ld-seed", "gen-vel",
                                  "rlist", "nstlist", "lincs-warnangle", "emtol", "emstep",
                                  "nstcgsteep", "nstlog", "print-nose-hoover-chain-variables"));
}

TEST(Fingerprint, ReportsAnEntryThatEitherSideLacks) {
    const Fingerprint whole = fingerprint_of(toy_system(), {});
    Fingerprint lacking = whole;
    lacking.erase("dt");
    EXPECT_THAT(differences(whole, lacking), ElementsAre("dt was '0.001' and is now not in use"));
    EXPECT_THAT(differences(lacking, whole), ElementsAre("dt was not in use and is now '0.001'"));
}

TEST(Fingerprint, ComparesANewerEntryWhereTheCheckpointHasIt) {
    Fingerprint before = fingerprint_of(toy_system(), {});
    const Fingerprint now = fingerprint_of(toy_system(), {.pair_list = {.pressure_tolerance = 2}});
    EXPECT_THAT(differences(before, now),
                ElementsAre("verlet-buffer-pressure-tolerance was '0.5' and is now '2'"));
    before.erase("verlet-buffer-pressure-tolerance");
    EXPECT_THAT(differences(before, now), ElementsAre());
}

TEST(Fingerprint, KeepsOnlyTheIntervalsThatTheDeckLeavesOpen) {
    Settings settings;
    const Fingerprint before = fingerprint_of(toy_system(), settings);
    settings.thermostat.interval = settings.barostat.interval = 2;
    settings.barostat.interval_is_open = true;
    EXPECT_THAT(keep_open_intervals(before, settings),
                ElementsAre(::testing::HasSubstr("keeps the nstpcouple = 10")));
    EXPECT_THAT(differences(before, fingerprint_of(toy_system(), settings)),
                ElementsAre("nsttcouple was '10' and is now '2'"));
}

TEST(Fingerprint, HasAnEnsembleTemperatureOnlyWhereTheBathsDoNotGiveIt) {
    Settings settings = {.thermostat = {.baths = {{300, 1}}},
                         .barostat = {.method = Barostat::c_rescale}};
    const Fingerprint before = fingerprint_of(toy_system(), settings);
    settings.barostat.temperature_source = EnsembleTemperature::constant;
    settings.barostat.constant_temperature = 300;
    EXPECT_EQ(fingerprint_of(toy_system(), settings), before);
    settings.barostat.constant_temperature = 280;
    EXPECT_THAT(differences(before, fingerprint_of(toy_system(), settings)),
                ElementsAre("ensemble-temperature was not in use and is now '280'"));
}

}  // namespace
}  // namespace tessera::output
