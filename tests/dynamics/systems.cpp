#include "dynamics/systems.h"

#include "model/thermodynamics.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

enum AtomType { heavy_type, bare_type };

/// A molecule whose constraints and angles rest at the given shape.
struct Builder {
    int add(Vec3 position, double mass, double charge = 0) {
        type.atoms.push_back({"X", "MOL", 1, mass > 2 ? heavy_type : bare_type, charge, mass});
        shape.push_back(position);
        type.exclusions.emplace_back();
        return size_of(shape) - 1;
    }

    void constrain(int first, int second) {
        type.constraints.push_back({{first, second}, length(shape[first] - shape[second])});
    }

    void bend(int first, int middle, int last) {
        const Vec3 a = shape[first] - shape[middle], b = shape[last] - shape[middle];
        const double angle = std::acos(dot(a, b) / (length(a) * length(b)));
        type.terms.push_back({TermKind::harmonic_angle, {first, middle, last}, {angle, 300}});
    }

    Builder& exclude_all() {
        for (int atom = 0; atom < size_of(shape); ++atom) {
            for (int other = 0; other < size_of(shape); ++other) {
                if (other != atom) type.exclusions[atom].push_back(other);
            }
        }
        return *this;
    }

    MoleculeType type;
    std::vector<Vec3> shape;
};

Builder four_site_water() {
    Builder water;
    water.add({}, 16);
    water.add({0.08, 0.06, 0}, 1, 0.2);
    water.add({-0.08, 0.06, 0}, 1, 0.2);
    water.add({0, 0.015, 0}, 0, -0.4);
    water.type.settles = {{0, 0.1, 0.16}};
    water.type.sites = {{SiteKind::weighted, 3, {0, 1, 2}, {0.75, 0.125, 0.125}}};
    return water.exclude_all();
}

/// The centre comes last, so that the satellites have negative offsets.
Builder star(int satellites) {
    const std::array<Vec3, 3> arms = {
        {{0.06, 0.06, 0.06}, {-0.06, -0.07, 0.06}, {0.07, -0.06, -0.06}}};
    Builder molecule;
    for (int arm = 0; arm < satellites; ++arm) molecule.add(arms[arm], 1 + 0.4 * arm, 0.1);
    const int centre = molecule.add({}, 12, -0.1 * satellites);
    for (int arm = 0; arm < satellites; ++arm) {
        molecule.constrain(arm, centre);
        for (int other = 0; other < arm; ++other) molecule.bend(arm, centre, other);
    }
    return molecule.exclude_all();
}

Builder chain_with_triangle() {
    Builder chain;
    chain.add({-0.12, 0.07, 0}, 14, 0.1);
    chain.add({-0.12, -0.07, 0}, 12);
    chain.add({}, 12, -0.2);
    chain.add({0.11, 0, 0.09}, 16);
    chain.add({0.19, 0.03, 0.04}, 2, 0.1);
    for (const auto& [first, second] : {std::pair{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}}) {
        chain.constrain(first, second);
    }
    chain.bend(0, 2, 3);
    chain.bend(1, 2, 3);
    chain.bend(2, 3, 4);
    return chain.exclude_all();
}

void add_molecules(Fluid& fluid, const Builder& molecule, const std::vector<Vec3>& places) {
    fluid.system.blocks.push_back({size_of(fluid.system.molecule_types), size_of(places)});
    fluid.system.molecule_types.push_back(molecule.type);
    for (const Vec3 place : places) {
        for (const Vec3 offset : molecule.shape) {
            fluid.state.positions.push_back(fluid.state.box.wrapped(place + offset));
        }
    }
}

Fluid empty_box(const Box& box, LennardJones between_heavy_atoms = {}) {
    Fluid fluid;
    fluid.state.box = box;
    fluid.state.seed = 0x1234567890abcdef;
    fluid.system.lennard_jones = {2, {between_heavy_atoms, {}, {}, {}}};
    Settings& settings = fluid.settings;
    settings.time_step = 0.002;
    settings.coulomb = {.method = Electrostatics::reaction_field, .cutoff = 0.7};
    settings.van_der_waals = {
        .modifier = Modifier::force_switch, .cutoff = 0.7, .switch_start = 0.5};
    settings.motion_removal = MotionRemoval::none;
    settings.output.measure_interval = 1;
    return fluid;
}

Fluid warmed(Fluid fluid) {
    generate_velocities(fluid.system, 300, 5, fluid.state);
    return fluid;
}

}  // namespace

Fluid make_mixture() {
    Fluid fluid = empty_box({{1.9, 0, 0}, {0.3, 1.8, 0}, {-0.2, 0.25, 1.7}}, {2.6e-3, 2.6e-6});
    fluid.settings.van_der_waals.dispersion_correction = DispersionCorrection::energy_and_pressure;
    Builder lone;
    lone.add({}, 40);
    const std::vector<Builder> kinds = {
        chain_with_triangle(), four_site_water(), star(1), star(2), star(3), lone};
    for (int kind = 0; kind < size_of(kinds); ++kind) {
        std::vector<Vec3> places;
        for (int site = kind; site < 36; site += size_of(kinds)) {
            const int row = site / 3 % 3, layer = site / 9;
            places.push_back(fluid.state.box.cartesian({site % 3 / 3.0, row / 3.0, layer / 4.0}));
        }
        add_molecules(fluid, kinds[kind], places);
    }
    AtomGroups groups{{"chains", "others"},
                      std::vector<std::uint8_t>(fluid.state.positions.size(), 1)};
    std::fill_n(groups.of_atom.begin(), 6 * kinds[0].shape.size(), 0);
    fluid.system.thermostat_groups = fluid.system.motion_groups = groups;
    return warmed(fluid);
}

Fluid make_polymer() {
    Builder polymer;
    for (int unit = 0; unit < 300; ++unit) {
        const double side = unit % 2 == 0 ? 1 : -1;
        const int backbone = polymer.add({0.125 * unit, 0.04 * side, 0}, 12);
        const int branch = polymer.add({0.125 * unit, 0.11 * side, 0.08}, 1.5);
        polymer.constrain(backbone, branch);
        if (unit > 0) polymer.constrain(backbone, backbone - 2);
        if (unit > 0) polymer.bend(branch, backbone, backbone - 2);
        if (unit > 1) polymer.bend(backbone, backbone - 2, backbone - 4);
    }
    Fluid fluid = empty_box(Box::rectangular(6, 5, 5));
    add_molecules(fluid, polymer, {{}});
    return warmed(fluid);
}

Fluid make_ideal_gas(int atoms, double edge) {
    Builder atom;
    atom.add({}, 40);
    std::vector<Vec3> places;
    for (int index = 0; index < atoms; ++index)
        places.push_back(edge * index / atoms * Vec3{1, 3, 7});
    Fluid fluid = empty_box(Box::rectangular(edge, edge, edge));
    add_molecules(fluid, atom, places);
    return warmed(fluid);
}

void heat(Fluid& fluid, Thermostat method, double coupling_time, int interval) {
    fluid.settings.thermostat = {.method = method, .interval = interval};
    fluid.settings.thermostat.baths.assign(fluid.system.thermostat_groups.count(),
                                           {300, coupling_time});
}

void press(Fluid& fluid, Barostat method, BoxCoupling coupling, double coupling_time,
           int interval) {
    const double shear = coupling == BoxCoupling::anisotropic ? 1e-4 : 0;
    fluid.settings.barostat = {
        method,
        coupling,
        interval,
        coupling_time,
        {{{100, 0, 0}, {0, 100, 0}, {0, 0, 100}}},
        {{{2e-4, shear, shear}, {shear, 2e-4, shear}, {shear, shear, 2e-4}}}};
}

ConstraintErrors constraint_errors(const System& system, const State& state) {
    ConstraintErrors errors;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        std::vector<Constraint> all = type.constraints;
        for (const auto& [oxygen, oh, hh] : type.settles) {
            all.insert(all.end(), {{{oxygen, oxygen + 1}, oh},
                                   {{oxygen, oxygen + 2}, oh},
                                   {{oxygen + 1, oxygen + 2}, hh}});
        }
        for (const auto& [atoms, wanted, in_state_b] : all) {
            const int from = first + atoms[0], to = first + atoms[1];
            const Vec3 bond = state.box.nearest_image(state.positions[to] - state.positions[from]);
            const Vec3 relative = state.velocities[to] - state.velocities[from];
            errors.length = std::max(std::abs(length(bond) / wanted - 1), errors.length);
            errors.rate = std::max(std::abs(dot(bond, relative)) / wanted, errors.rate);
        }
    });
    return errors;
}

namespace {

/// NaN if any value is.
double largest(int count, const auto& value_of) {
    double most = 0;
    for (int index = 0; index < count && !std::isnan(most); ++index) {
        most = std::max(value_of(index), most);
    }
    return most;
}

}  // namespace

double position_difference(const State& first, const State& second) {
    return largest(size_of(first.positions), [&](int atom) {
        return length(first.box.nearest_image(first.positions[atom] - second.positions.at(atom)));
    });
}

double velocity_difference(const State& first, const State& second) {
    return largest(size_of(first.velocities), [&](int atom) {
        return length(first.velocities[atom] - second.velocities.at(atom));
    });
}

}  // namespace tessera::testing
