#include "run/continuation.h"

#include <algorithm>

#include "output/cpt_reader.h"
#include "output/trr.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::run {
namespace {

output::Checkpoint read_by_extension(const std::filesystem::path& path) {
    if (path.extension() == ".trr") return {.state = output::read_last_trr_frame(path)};
    if (path.extension() == ".cpt") return output::read_cpt(path).checkpoint;
    return output::read_checkpoint(path);
}

/// Whether the box moves, and only in ways that this barostat can change.
bool suits(const Matrix3& box_velocity, const BarostatSettings& barostat) {
    const int columns_below = barostat.coupling == BoxCoupling::anisotropic ? 2 : 0;
    for (int row = 0; row < 3; ++row) {
        for (int column = std::max(0, row - columns_below); column <= row; ++column) {
            if (box_velocity[row][column] != 0 && barostat.compressibility[row][column] == 0)
                return false;
        }
    }
    return box_velocity != Matrix3{};
}

}  // namespace

output::Checkpoint read_earlier_run(const std::filesystem::path& path) {
    const std::string name = path.string();
    if (path.extension() == ".tpr") {
        throw InputError(
            format("{0} is a GROMACS run input. Take its coordinates and velocities "
                   "out, and give -c state.gro with the .mdp and .top that made it:\n"
                   "  gmx editconf -f {0} -o state.gro",
                   name));
    }
    if (!std::filesystem::is_regular_file(path))
        throw InputError(format("-t {}: no such file", name));
    output::Checkpoint earlier = read_by_extension(path);
    const Vec3 sides = earlier.state.box.diagonal();
    if (!output::is_finite(earlier.state) || std::min({sides.x, sides.y, sides.z}) <= 0) {
        throw InputError(format("-t {}: its last state is not finite, or has no box", name));
    }
    return earlier;
}

std::string begin_stage(const System& system, const Settings& settings,
                        const std::filesystem::path& path, output::Checkpoint earlier,
                        State& state) {
    State& old = earlier.state;
    if (size_of(old.positions) != system.atom_count()) {
        throw InputError(format("-t {} has {} atoms, but the topology has {}", path.string(),
                                old.positions.size(), system.atom_count()));
    }
    const output::Fingerprint now = output::fingerprint_of(system, settings);
    const auto unchanged = [&](std::initializer_list<const char*> names) {
        return std::ranges::all_of(names, [&](const char* name) {
            return earlier.fingerprint.contains(name) &&
                   earlier.fingerprint.at(name) == now.at(name);
        });
    };

    std::string taken = "coordinates and box";
    state.box = old.box;
    state.positions = std::move(old.positions);
    state.velocities = std::move(old.velocities);
    if (settings.generate_velocities) {
        taken += "; gen-vel draws new velocities";
    } else if (state.velocities.empty()) {
        taken += "; it has no velocities, so atoms start at rest";
    } else {
        taken = "coordinates, velocities and box";
    }
    // GROMACS does not record its settings, so its couplings are judged by their shape.
    const bool is_foreign = earlier.fingerprint.empty();
    const ThermostatSettings& thermostat = settings.thermostat;
    const int links = size_of(thermostat.baths) * thermostat.chain_length;
    if (thermostat.method == Thermostat::nose_hoover &&
        (is_foreign ? size_of(old.coupling.chain_velocities) == links
                    : unchanged({"integrator", "tcoupl", "tc-grps", "nh-chain-length"}))) {
        state.coupling.chain_velocities = old.coupling.chain_velocities;
        taken += "; the thermostat's state too";
    }
    if (settings.barostat.method == Barostat::parrinello_rahman &&
        (is_foreign ? suits(old.coupling.box_velocity, settings.barostat)
                    : unchanged({"pcoupl", "pcoupltype", "compressibility"}))) {
        state.coupling.box_velocity = old.coupling.box_velocity;
        taken += "; the barostat's state too";
    }
    return format("From step {} of {}: {}.", old.step, path.string(), taken);
}

}  // namespace tessera::run
