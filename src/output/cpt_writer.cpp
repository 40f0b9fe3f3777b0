#include "output/cpt_writer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/pull_code.h"
#include "output/cpt_coupling.h"
#include "output/cpt_format.h"
#include "output/energy_record.h"
#include "output/md5.h"
#include "output/process.h"
#include "output/xdr.h"

namespace tessera::output {
namespace {

/// The encoded entries of the state, in their order.
using Entries = std::map<cpt::StateEntry, std::string>;

std::string vectors_entry(std::span<const Vec3> vectors) {
    XdrWriter out;
    out.put_int(3 * size_of(vectors));
    out.put_int(cpt::floats);
    out.put_vectors(vectors);
    return out.bytes();
}

std::string doubles_entry(const std::vector<double>& values) {
    XdrWriter out;
    out.put_int(size_of(values));
    out.put_int(cpt::doubles);
    for (const double value : values) out.put_double(value);
    return out.bytes();
}

void add_lambda_entries(const FreeEnergySettings& settings, std::int64_t step, Entries& entries) {
    XdrWriter lambdas, state;
    lambdas.put_int(lambda_part_count);
    lambdas.put_int(cpt::floats);
    for (const double lambda : lambdas_at(settings, step).values) lambdas.put_float(lambda);
    entries[cpt::lambdas] = lambdas.bytes();
    for (const int word : {1, int{cpt::integers}, settings.state.value_or(-1)}) state.put_int(word);
    entries[cpt::lambda_state] = state.bytes();
}

int links_of(const ThermostatSettings& thermostat) {
    return thermostat.method == Thermostat::nose_hoover ? thermostat.chain_length : 0;
}

/// GROMACS goes on only if the entries are just those that its own run would have. The first that
/// can hold it gets the work that keeps the conserved energy level.
Entries coupling_entries(const System& system, const Settings& settings, const State& state) {
    Entries entries;
    double work =
        state.coupling.bath_energy - energy_of_coupling_variables(system, settings, state);
    const Thermostat thermostat = settings.thermostat.method;
    if (thermostat == Thermostat::berendsen || thermostat == Thermostat::v_rescale) {
        std::vector<double> of_group(system.thermostat_groups.count());
        of_group.front() = std::exchange(work, 0);
        entries[cpt::thermostat_work] = doubles_entry(of_group);
    }

    const BarostatSettings& barostat = settings.barostat;
    if (barostat.method != Barostat::none && barostat.coupling != BoxCoupling::anisotropic) {
        const Box& box = state.box;
        entries[cpt::box_shape] = vectors_entry(1 / box.a.x * Matrix3{Vec3{}, box.b, box.c});
    }
    if (barostat.method == Barostat::parrinello_rahman) {
        entries[cpt::box_velocity] = vectors_entry(state.coupling.box_velocity);
        entries[cpt::last_pressure] = vectors_entry(barostat.pressure);  // it gives no push
    } else if (barostat.method != Barostat::none) {
        entries[cpt::barostat_work] = doubles_entry({std::exchange(work, 0)});
    }

    if (thermostat == Thermostat::nose_hoover) {
        const std::vector<double> thermal = thermal_energies_of_links(system, settings, state);
        CouplingState coupling = state.coupling;
        coupling.chain_positions.resize(thermal.size());
        coupling.chain_velocities.resize(thermal.size());
        const auto heaviest = std::ranges::max_element(thermal);
        if (*heaviest > 0) coupling.chain_positions[heaviest - thermal.begin()] += work / *heaviest;
        entries[cpt::chain_positions] = doubles_entry(coupling.chain_positions);
        entries[cpt::chain_velocities] = doubles_entry(coupling.chain_velocities);
    }
    return entries;
}

std::string header(const System& system, const Settings& settings, std::int64_t step, int part,
                   const Entries& entries) {
    XdrWriter out;
    out.put_int(cpt::opening_magic);
    out.put_string(std::string(cpt::own_name) + version());
    for (const char* build_or_process : {"", "", "", "tessera mdrun", ""})
        out.put_string(build_or_process);
    out.put_int(cpt::oldest_version);
    out.put_int(0);      // single precision
    out.put_string("");  // the host
    out.put_int(system.atom_count());
    out.put_int(system.thermostat_groups.count());
    out.put_int(links_of(settings.thermostat));
    out.put_long(0);  // no chains for the barostat, and no expanded ensemble
    out.put_int(cpt::number_of(settings.integrator));
    out.put_int(part);
    out.put_long(step);
    out.put_double(time_in_files(settings, step));
    for (const int ranks_grid_and_mesh_ranks : {1, 0, 0, 0, 0})
        out.put_int(ranks_grid_and_mesh_ranks);
    int flags = 0;
    for (const auto& entry : entries) flags |= 1 << entry.first;
    out.put_int(flags);
    constexpr int kinds_of_history = 6;  // GROMACS does without them
    for (int kind = 0; kind < kinds_of_history; ++kind) out.put_int(0);
    return out.bytes();
}

/// GROMACS would append energy frames with its own columns, whatever the file has. It insists on a
/// log in the list of outputs, and prints the name of one that it cannot find.
std::string outputs_and_closing() {
    XdrWriter out;
    out.put_int(1);
    out.put_string("(Tessera wrote this run, so give -noappend).log");
    out.put_long(0);  // its length
    out.put_int(0);   // and how much of that the digest covers
    for (const int byte : md5_of("")) out.put_int(byte);
    out.put_int(cpt::closing_magic);
    return out.bytes();
}

}  // namespace

std::string encode_cpt(const System& system, const Settings& settings, const Checkpoint& checkpoint,
                       const Frame& whole, int part) {
    const State& state = checkpoint.state;
    Entries entries;
    if (!settings.minimises()) entries = coupling_entries(system, settings, state);
    if (settings.free_energy.is_on)
        add_lambda_entries(with_parameters(settings.free_energy, state.parameters), state.step,
                           entries);
    entries[cpt::box] = vectors_entry(Matrix3{state.box.a, state.box.b, state.box.c});
    entries[cpt::positions] = vectors_entry(whole.positions);
    if (!whole.velocities.empty()) entries[cpt::velocities] = vectors_entry(whole.velocities);

    if (const auto saved = state.forces.find(followed_centres_name); saved != state.forces.end()) {
        std::vector<double> centres = saved->second;
        centres.resize(3 * (settings.pull.groups.size() + 1));  // without the cylinders' own
        entries[cpt::pull_centres] = doubles_entry(centres);
    }

    std::string bytes = header(system, settings, state.step, part, entries);
    for (const auto& entry : entries) bytes += entry.second;
    bytes += outputs_and_closing();
    bytes += encode_checkpoint(checkpoint);
    return bytes;
}

}  // namespace tessera::output
