#include "deck/tpr/run_parameters.h"

#include <algorithm>

#include "deck/tpr/methods.h"
#include "support/arithmetic.h"

namespace tessera::deck::tpr {
namespace {

constexpr std::string_view modifiers =
    "potential-shift-Verlet potential-shift none potential-switch exact-cutoff force-switch";

/// The fields have no tags, so the order of the statements here is the file's layout.
class ParameterDecoder {
public:
    ParameterDecoder(Stream& in, const StoredTopology& topology)
        : in_(in), out_(in), topology_(topology) {}

    RunParameters read() {
        in_.part = "run parameters";
        read_run_control();
        read_nonbonded();
        read_coupling();
        out_.reals("shake-tol");
        read_free_energy(out_);
        read_nmr_restraints();
        read_solvers();
        read_pulling(out_, topology_.atom_count);
        read_awh(out_);
        read_rotation(out_);
        if (in_.flag()) in_.skip_integers(in_.integer());  // the atoms that a viewer may see
        read_group_options();
        read_swapping(out_);
        read_quantum_region(out_);
        read_modules(out_);
        result_.mdp = std::move(out_.mdp);
        result_.index = std::move(out_.index);
        return std::move(result_);
    }

private:
    void read_run_control() {
        result_.is_periodic_in_z = out_.keyword("pbc", "xyz no xy screw") != "xy";
        out_.flags("periodic-molecules");
        out_.keyword("integrator",
                     "md steep cg bd sd2 nm l-bfgs tpi tpic sd md-vv md-vv-avek mimic");
        out_.long_integers("nsteps init-step");
        out_.integers("simulation-part");
        if (in_.has(since::multiple_time_steps) && out_.flags("mts")) {
            in_.skip_integers(2L * in_.integer());
        }
        if (in_.has(since::mass_repartitioning)) in_.skip_reals(1);  // the masses have it already
        if (in_.has(since::ensemble_temperature)) {
            constexpr int constant = 1;
            const bool is_constant = in_.index(4, "ensemble-temperature-setting") == constant;
            const double temperature = in_.real();
            if (is_constant) ensemble_temperature_ = temperature;
        }
        out_.integers("nstcalcenergy");
        out_.keyword("cutoff-scheme", "Verlet group");
        in_.skip_integers(1);
        out_.integers("nstlist");
        in_.skip_integers(1);
        out_.reals("rtpi");
        out_.integers("nstcomm");
        out_.keyword("comm-mode", "linear angular none linear-acceleration-correction");
        out_.integers("nstcgsteep nbfgscorr");
        out_.integers("nstlog nstxout nstvout nstfout nstenergy nstxout-compressed");
        out_.doubles("tinit dt");
        out_.reals("compressed-x-precision");
    }

    void read_nonbonded() {
        out_.reals("verlet-buffer-tolerance");
        if (in_.has(since::gromacs_2024)) out_.reals("verlet-buffer-pressure-tolerance");
        out_.reals("rlist");
        in_.skip_integers(1);
        out_.keyword("coulombtype",
                     "cut-off reaction-field generalized-reaction-field PME Ewald P3M-AD Poisson "
                     "switch shift user generalized-Born reaction-field-nec encad-shift PME-user "
                     "PME-switch PME-user-switch reaction-field-zero FMM");
        out_.keyword("coulomb-modifier", modifiers);
        out_.reals("rcoulomb-switch rcoulomb");
        out_.keyword("vdwtype", "cut-off switch shift user encad-shift PME");
        out_.keyword("vdw-modifier", modifiers);
        out_.reals("rvdw-switch rvdw");
        out_.keyword("DispCorr", "no EnerPres Ener AllEnerPres AllEner");
        out_.reals("epsilon-r epsilon-rf table-extension");
        if (!in_.has(since::no_implicit_solvent)) {
            in_.skip_integers(2);
            in_.skip_reals(2);
            out_.keyword("implicit-solvent", "no GBSA");
            in_.skip_integers(1);
            in_.skip_reals(6);
        }
        const std::string spacing = out_.text_of(out_.read_reals(1));
        if (out_.integers("fourier-nx fourier-ny fourier-nz") == 0) {
            out_.set("fourierspacing", spacing);
        }
        out_.integers("pme-order");
        out_.reals("ewald-rtol ewald-rtol-lj");
        out_.keyword("ewald-geometry", "3d 3dc");
        out_.reals("epsilon-surface");
        out_.keyword("lj-pme-comb-rule", "geometric Lorentz-Berthelot");
    }

    void read_coupling() {
        out_.flags("continuation");
        out_.keyword("tcoupl", "no Berendsen Nose-Hoover yes Andersen Andersen-massive v-rescale");
        out_.flags("print-nose-hoover-chain-variables");
        out_.integers("nsttcouple");
        out_.keyword("pcoupl", "no Berendsen Parrinello-Rahman isotropic MTTK C-rescale");
        const std::string_view coupling =
            out_.keyword("pcoupltype", "isotropic semiisotropic anisotropic surface-tension");
        out_.integers("nstpcouple");
        out_.reals("tau-p");
        for (const char* name : {"ref-p", "compressibility"}) {
            const auto [x, y, z] = in_.matrix();
            std::vector<double> values = {x.x, y.y, z.z, x.y, x.z, y.z};
            if (coupling != "anisotropic") values = {x.x, z.z};
            if (coupling == "isotropic") values = {x.x};
            out_.set(name, out_.text_of(values));
        }
        const std::string_view scaling = out_.keyword("refcoord-scaling", "no all com");
        if (scaling == "all") result_.restraint_scaling = RestraintScaling::all;
        if (scaling == "com") result_.restraint_scaling = RestraintScaling::centre_of_mass;
        const int centres = in_.has(since::several_centres) ? in_.integer() : 1;
        result_.centres = in_.vectors(centres);
        result_.centres_b = in_.vectors(centres);
    }

    /// mdrun applies whichever restraints grompp has left in the topology.
    void read_nmr_restraints() {
        const bool is_ensemble = in_.index(3, "disre") == 2;
        if (topology_.uses("distance_restraints")) {
            out_.set("disre", is_ensemble ? "ensemble" : "simple");
        }
        out_.keyword("disre-weighting", "conservative equal");
        out_.flags("disre-mixed");
        out_.reals("disre-fc disre-tau");
        out_.integers("nstdisreout");
        if (topology_.uses("orientation_restraints")) out_.set("orire", "yes");
        out_.reals("orire-fc orire-tau");
        out_.integers("nstorireout");
    }

    void read_solvers() {
        out_.reals("emstep emtol");
        out_.flags("Shake-SOR");
        out_.integers("niter");
        out_.reals("fcstep");
        out_.keyword("constraint-algorithm", "LINCS SHAKE");
        out_.integers("lincs-order");
        out_.reals("lincs-warnangle");
        out_.integers("lincs-iter");
        out_.reals("bd-fric");
        out_.long_integers("ld-seed");
        const auto [a, b, c] = in_.matrix();
        const std::array rates = {a.x, b.y, c.z, b.x, c.x, c.y};
        result_.deforms = rates != decltype(rates){};
        out_.set("deform", out_.text_of(rates));
        out_.reals("cos-acceleration");
        in_.skip_integers(4);  // userint and userreal
        in_.skip_reals(4);
    }

    /// Names a division's groups in an option. It leaves out those that grompp adds at the end:
    /// the rest of the atoms, and the walls.
    std::vector<std::string> name_groups(Division division, const char* option, int walls = 0) {
        const StoredGroups& groups = topology_.groups(division);
        // grompp accelerates the rest too, so that the centre of mass stays.
        const bool keeps_rest = division == Division::acceleration && groups.rest > 0;
        const int count =
            groups.rest >= 0 && !keeps_rest ? groups.rest : size_of(groups.names) - walls;
        in_.require(count >= 0, "a wall has no energy group");
        std::vector<std::vector<int>> members(count);
        for (int atom = 0; atom < topology_.atom_count; ++atom) {
            if (groups[atom] < count) members[groups[atom]].push_back(atom);
        }
        std::vector<std::string> names;
        for (int group = 0; group < count; ++group) {
            names.push_back(out_.add_group(groups.names[group], std::move(members[group])));
        }
        out_.set(option, join(Words(names.begin(), names.end()), " "));
        return names;
    }

    int read_group_count(Division division) {
        const int count = in_.integer();
        in_.require(count == size_of(topology_.groups(division).names),
                    "the number of groups is not the topology's");
        return count;
    }

    /// Reads `width` numbers for each group, and keeps those of the named ones.
    std::vector<double> read_for_groups(const char* option, int groups, int named, int width = 1) {
        std::vector<double> values = out_.read_reals(std::int64_t{groups} * width);
        values.resize(std::min(values.size(), std::size_t{1} * named * width));
        out_.set(option, out_.text_of(values));
        return values;
    }

    /// grompp has resolved "auto", which holds wherever it gives the same. Before the option
    /// existed, the temperature was the first bath's.
    void set_ensemble_temperature(const std::vector<double>& baths, bool anneals) {
        const bool is_automatic =
            !baths.empty() && !anneals &&
            std::ranges::count(baths, ensemble_temperature_.value_or(baths[0])) == size_of(baths);
        if (is_automatic) return;
        if (ensemble_temperature_) {
            out_.set("ensemble-temperature-setting", "constant");
            out_.set("ensemble-temperature", out_.text_of({{*ensemble_temperature_}}));
        } else if (!baths.empty()) {
            out_.set("ensemble-temperature-setting", "variable");
        }
    }

    /// Returns whether any group is annealed.
    bool read_annealing(int groups, int named) {
        constexpr std::array keywords = {"no", "single", "periodic"};
        const std::vector<int> kinds = in_.indices(groups, keywords.size(), "kind of annealing");
        std::vector<int> points(groups);
        for (int& count : points) count = in_.count(8);
        std::string kind_list, point_list, times, temperatures;
        for (int group = 0; group < groups; ++group) {
            for (std::string* list : {&times, &temperatures}) {
                const std::vector<double> values = out_.read_reals(points[group]);
                if (group < named) append(*list, out_.text_of(values));
            }
            if (group >= named) continue;
            append(kind_list, keywords[kinds[group]]);
            append(point_list, std::to_string(points[group]));
        }
        out_.set("annealing", kind_list);
        out_.set("annealing-npoints", point_list);
        out_.set("annealing-time", times);
        out_.set("annealing-temp", temperatures);
        return std::ranges::count(kinds, 0) < groups;
    }

    void read_frozen_dimensions(int groups, int named) {
        std::string dimensions;
        for (int at = 0; at < 3 * groups; ++at) {
            const bool is_frozen = in_.integer() != 0;
            in_.require(at < 3 * named || !is_frozen, "atoms outside freezegrps are frozen");
            if (at < 3 * named) append(dimensions, is_frozen ? "Y" : "N");
        }
        out_.set("freezedim", dimensions);
    }

    /// Returns the number of walls. Their atom types are rows of the Lennard-Jones table.
    int read_walls() {
        const int walls = in_.index(3, "nwall");
        out_.set("nwall", std::to_string(walls));
        out_.keyword("wall-type", "9-3 10-4 table 12-6");
        out_.reals("wall-r-linpot");
        std::string types;
        for (int wall = 0; wall < walls; ++wall) {
            append(types, std::to_string(in_.index(topology_.atom_types, "atom type")));
        }
        in_.skip_integers(2 - walls);
        out_.set("wall-atomtype", types);
        read_for_groups("wall-density", 2, walls);
        out_.reals("wall-ewald-zfac");
        return walls;
    }

    void name_energy_pairs(const std::vector<int>& marks, int groups, int walls) {
        constexpr int excluded = 1, tabulated = 2;
        std::vector<std::string> names = name_groups(Division::energy, "energygrps", walls);
        names.resize(groups, "rest");
        for (const int mark : {excluded, tabulated}) {
            std::string pairs;
            for (int first = 0; first < groups - walls; ++first) {
                for (int second = first; second < groups - walls; ++second) {
                    if ((marks[first * groups + second] & mark) == 0) continue;
                    append(pairs, format("{} {}", names[first], names[second]));
                }
            }
            out_.set(mark == excluded ? "energygrp-excl" : "energygrp-table", pairs);
        }
    }

    void read_group_options() {
        const int baths = read_group_count(Division::thermostat);
        out_.integers("nh-chain-length");
        const bool has_acceleration =
            !in_.has(since::no_acceleration) || in_.has(since::acceleration_again);
        const int accelerated = has_acceleration ? in_.count(12) : 0;
        const int frozen = read_group_count(Division::freeze);
        const int energy_groups = read_group_count(Division::energy);

        const int named_baths = size_of(name_groups(Division::thermostat, "tc-grps"));
        in_.skip_reals(baths);  // the degrees of freedom
        const std::vector<double> temperatures = read_for_groups("ref-t", baths, named_baths);
        read_for_groups("tau-t", baths, named_baths);
        read_frozen_dimensions(frozen, size_of(name_groups(Division::freeze, "freezegrps")));
        read_for_groups("accelerate", accelerated,
                        size_of(name_groups(Division::acceleration, "acc-grps")), 3);
        const std::vector<int> marks = in_.indices(square(energy_groups), 4, "energy group mark");
        set_ensemble_temperature(temperatures, read_annealing(baths, named_baths));
        name_energy_pairs(marks, energy_groups, read_walls());

        name_groups(Division::motion, "comm-grps");
        name_groups(Division::compressed, "compressed-x-grps");
        name_groups(Division::orientation_fit, "orire-fitgrp");
        name_groups(Division::quantum, "QMMM-grps");
        name_groups(Division::user_1, "user1-grps");
        name_groups(Division::user_2, "user2-grps");
    }

    Stream& in_;
    OptionWriter out_;
    const StoredTopology& topology_;
    std::optional<double> ensemble_temperature_;
    RunParameters result_;
};

}  // namespace

RunParameters read_run_parameters(Stream& in, const StoredTopology& topology) {
    return ParameterDecoder(in, topology).read();
}

}  // namespace tessera::deck::tpr
