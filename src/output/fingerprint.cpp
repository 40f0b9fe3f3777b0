#include "output/fingerprint.h"

#include <bit>
#include <span>

#include "output/file.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr std::string_view digest_label = "crc32 ";

/// A checksum of integers, texts and reals. Reals are rounded to float, so that a build that rounds
/// a derived parameter differently still agrees.
class Digest {
public:
    template <class... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }

    std::string text() const { return format("{}{:08x}", digest_label, checksum(bytes_)); }

private:
    void add_one(std::int32_t value) {
        for (int shift = 0; shift < 32; shift += 8)
            bytes_.push_back(static_cast<char>(value >> shift));
    }
    void add_one(double value) {
        add_one(std::bit_cast<std::int32_t>(static_cast<float>(value) + 0.0F));
    }
    void add_one(const Vec3& vector) { add(vector.x, vector.y, vector.z); }
    void add_one(const LennardJones& pair) { add(pair.c6, pair.c12); }
    void add_one(const Cmap& cmap) { add(cmap.energies); }
    void add_one(const Constraint& constraint) { add(constraint.atoms, constraint.length); }
    void add_one(const Settle& settle) { add(settle.oxygen, settle.oh_length, settle.hh_length); }
    void add_one(const VirtualSite& site) { add(site.site, site.parents, site.parameters); }

    void add_one(const Term& term) {
        const TermShape shape = shape_of(term.kind);
        add(name_of(shape.energy), std::span(term.atoms).first(shape.atoms),
            std::span(term.parameters).first(shape.parameters));
    }

    template <std::ranges::range Range>
    void add_one(const Range& range) {
        add_one(static_cast<std::int32_t>(range.size()));
        for (const auto& element : range) add_one(element);
    }

    std::string bytes_;
};

template <class... Values>
std::string digest_of(const Values&... values) {
    Digest digest;
    digest.add(values...);
    return digest.text();
}

std::string numbers(const std::vector<double>& values) {
    std::string text;
    for (const double value : values)
        text += format("{}{:.9g}", text.empty() ? "" : " ", value + 0.0);
    return text;
}

template <class... Numbers>
std::string number(Numbers... values) {
    return numbers({static_cast<double>(values)...});
}

/// In the order of the mdp: xx yy zz xy xz yz.
std::string tensor(const Matrix3& m) {
    return number(m[0].x, m[1].y, m[2].z, m[0].y, m[0].z, m[1].z);
}

template <class Enumeration>
std::string keyword(Enumeration value, const std::vector<const char*>& names) {
    return names.at(static_cast<int>(value));
}

std::string keyword(Modifier modifier) {
    return keyword(modifier, {"none", "potential-shift", "potential-switch", "force-switch"});
}

void add_system(Fingerprint& print, const System& system) {
    Digest names, masses, charges, types, terms, constraints, sites, exclusions;
    std::string molecules;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        molecules += format("{}{} {}", molecules.empty() ? "" : ", ", type.name, block.count);
        for (const Atom& atom : type.atoms) {
            names.add(atom.name, atom.residue_name);
            masses.add(atom.mass);
            charges.add(atom.charge);
            types.add(atom.type);
        }
        terms.add(type.terms);
        constraints.add(type.constraints, type.settles);
        sites.add(type.sites);
        exclusions.add(type.exclusions);
    }
    terms.add(system.intermolecular_terms, system.cmaps);
    types.add(system.lennard_jones.pairs);

    print["the number of atoms"] = std::to_string(system.atom_count());
    print["the list of molecules"] = molecules;
    print["the names of atoms"] = names.text();
    print["the masses"] = masses.text();
    print["the charges"] = charges.text();
    print["the Lennard-Jones parameters"] = types.text();
    print["the bonded terms or restraints"] = terms.text();
    print["the constraints"] = constraints.text();
    print["the virtual sites"] = sites.text();
    print["the exclusions"] = exclusions.text();
    print["the positions to restrain to"] = digest_of(system.restraint_positions);
    print["tc-grps"] = digest_of(system.thermostat_groups.names, system.thermostat_groups.of_atom);
    print["comm-grps"] = digest_of(system.motion_groups.names, system.motion_groups.of_atom);
    print["energygrps"] = digest_of(system.energy_groups.names, system.energy_groups.of_atom);
    print["compressed-x-grps"] = digest_of(system.compressed_atoms);
}

void add_interactions(Fingerprint& print, const Settings& settings) {
    const CoulombSettings& coulomb = settings.coulomb;
    print["coulombtype"] = keyword(coulomb.method, {"cut-off", "reaction-field", "PME"});
    print["coulomb-modifier"] = keyword(coulomb.modifier);
    print["rcoulomb"] = number(coulomb.cutoff);
    print["epsilon-r"] = number(coulomb.epsilon_r);
    print["epsilon-rf"] = number(coulomb.epsilon_rf);
    print["ewald-rtol"] = number(coulomb.ewald_tolerance);

    const VanDerWaalsSettings& vdw = settings.van_der_waals;
    print["vdwtype"] = vdw.pme ? "PME" : "cut-off";
    print["vdw-modifier"] = keyword(vdw.modifier);
    print["rvdw"] = number(vdw.cutoff);
    print["rvdw-switch"] = number(vdw.switch_start);
    print["ewald-rtol-lj"] = number(vdw.ewald_tolerance);
    print["DispCorr"] =
        keyword(vdw.dispersion_correction, {"no", "Ener", "EnerPres", "AllEner", "AllEnerPres"});

    const MeshSettings& mesh = settings.mesh;
    print["the PME grid"] = number(mesh.grid[0], mesh.grid[1], mesh.grid[2]);
    print["pme-order"] = number(mesh.order);
    print["verlet-buffer-tolerance"] = number(settings.pair_list.drift_tolerance);
    if (settings.pair_list.drift_tolerance < 0) {
        print["rlist"] = number(settings.pair_list.radius);
        print["nstlist"] = number(settings.pair_list.interval);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const ElectricField& field = settings.electric_field[axis];
        print[format("electric-field-{}", "xyz"[axis])] =
            number(field.amplitude, field.frequency, field.peak_time, field.width);
    }
    print["periodic-molecules"] = settings.periodic_molecules ? "yes" : "no";
    print["lincs-order"] = number(settings.constraints.lincs_order);
    print["lincs-iter"] = number(settings.constraints.lincs_iterations);
    print["shake-tol"] = number(settings.constraints.shake_tolerance.value_or(0));
}

void add_coupling(Fingerprint& print, const Settings& settings) {
    const ThermostatSettings& thermostat = settings.thermostat;
    std::vector<double> temperatures, coupling_times;
    Digest annealing;
    for (const HeatBath& bath : thermostat.baths) {
        temperatures.push_back(bath.temperature);
        coupling_times.push_back(bath.coupling_time);
        annealing.add(keyword(bath.annealing, {"no", "single", "periodic"}), bath.annealing_times,
                      bath.annealing_temperatures);
    }
    print["tcoupl"] = keyword(thermostat.method, {"no", "Berendsen", "v-rescale", "Nose-Hoover"});
    print["nsttcouple"] = number(thermostat.interval);
    print["nh-chain-length"] = number(thermostat.chain_length);
    print["ref-t"] = numbers(temperatures);
    print["tau-t"] = numbers(coupling_times);
    print["annealing"] = annealing.text();

    const BarostatSettings& barostat = settings.barostat;
    print["pcoupl"] =
        keyword(barostat.method, {"no", "Berendsen", "C-rescale", "Parrinello-Rahman"});
    print["pcoupltype"] = keyword(barostat.coupling, {"isotropic", "semiisotropic", "anisotropic"});
    print["nstpcouple"] = number(barostat.interval);
    print["tau-p"] = number(barostat.coupling_time);
    print["ref-p"] = tensor(barostat.pressure);
    print["compressibility"] = tensor(barostat.compressibility);
    print["refcoord-scaling"] = keyword(barostat.restraint_scaling, {"no", "all", "com"});
    print["comm-mode"] = keyword(settings.motion_removal, {"none", "linear", "angular"});
    print["nstcomm"] = number(settings.motion_removal_interval);
}

void add_schedule(Fingerprint& print, const Settings& settings) {
    print["integrator"] = keyword(settings.integrator, {"md", "md-vv", "sd", "steep", "cg"});
    print["dt"] = number(settings.time_step);
    print["tinit"] = number(settings.time_at_step_zero);
    print["init-step"] = std::to_string(settings.first_step);
    if (settings.minimises()) print["emtol"] = number(settings.minimiser.force_tolerance);

    const OutputSettings& output = settings.output;
    print["nstcalcenergy"] = number(output.measure_interval);
    print["nstenergy"] = number(output.energy_interval);
    print["nstxout"] = number(output.position_interval);
    print["nstvout"] = number(output.velocity_interval);
    print["nstfout"] = number(output.force_interval);
    print["nstxout-compressed"] = number(output.compressed_interval);
    print["compressed-x-precision"] = number(output.compressed_precision);
}

}  // namespace

Fingerprint fingerprint_of(const System& system, const Settings& settings) {
    Fingerprint print;
    add_system(print, system);
    add_interactions(print, settings);
    add_coupling(print, settings);
    add_schedule(print, settings);
    return print;
}

bool is_checksum(const std::string& value) {
    return value.starts_with(digest_label);
}

std::vector<std::string> differences(const Fingerprint& before, const Fingerprint& now) {
    std::vector<std::string> lines;
    for (const auto& [name, was] : before) {
        const auto entry = now.find(name);
        if (entry == now.end() || entry->second == was) continue;
        lines.push_back(is_checksum(was)
                            ? format("{} changed", name)
                            : format("{} was '{}' and is now '{}'", name, was, entry->second));
    }
    return lines;
}

}  // namespace tessera::output
