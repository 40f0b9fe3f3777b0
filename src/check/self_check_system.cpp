#include "check/self_check_system.h"

#include <cmath>

#include "model/thermodynamics.h"

namespace tessera::check {
namespace {

constexpr int per_side = 5;
constexpr int peroxides = 25;
constexpr int waters = per_side * per_side * per_side - peroxides;

const std::vector<Vec3> water_shape = {{0, 0, 0}, {0.08, 0.06, 0}, {-0.08, 0.06, 0}};
const std::vector<Vec3> peroxide_shape = {
    {-0.07, 0, 0}, {0.07, 0, 0}, {-0.07, 0.1, 0}, {0.07, -0.06, 0.08}};

Atom oxygen(double charge) {
    return {.name = "O", .type = 0, .charge = charge, .mass = 16};
}

Atom hydrogen() {
    return {.name = "H", .type = 1, .charge = 0.4, .mass = 1};
}

MoleculeType water() {
    return {.name = "water",
            .atoms = {oxygen(-0.8), hydrogen(), hydrogen()},
            .settles = {{.oxygen = 0, .oh_length = 0.1, .hh_length = 0.16}},
            .exclusions = {{1, 2}, {0, 2}, {0, 1}}};
}

/// Its terms are off their minima, so that each has a force; and soft, so that rounding has little.
MoleculeType peroxide() {
    return {.name = "peroxide",
            .atoms = {oxygen(-0.4), oxygen(-0.4), hydrogen(), hydrogen()},
            .terms = {{TermKind::harmonic_bond, {0, 1}, {0.15, 3e4}},
                      {TermKind::harmonic_angle, {2, 0, 1}, {1.75, 300}},
                      {TermKind::harmonic_angle, {0, 1, 3}, {1.75, 300}},
                      {TermKind::proper_dihedral, {2, 0, 1, 3}, {0, 8, 2}},
                      {TermKind::pair, {2, 3}, {1e-4, 1e-8, 0.08}}},
            .constraints = {{{0, 2}, 0.1}, {{1, 3}, 0.1}},
            .exclusions = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}};
}

/// A rotation about one axis, and then about the next.
Vec3 turned(Vec3 vector, double angle) {
    const double cosine = std::cos(angle), sine = std::sin(angle);
    for (int turn = 0; turn < 2; ++turn) {
        vector = {vector.z, cosine * vector.x - sine * vector.y,
                  sine * vector.x + cosine * vector.y};
    }
    return vector;
}

/// The molecules lie near the points of a lattice, each turned its own way.
State lattice() {
    State state{.box = {{2.0, 0, 0}, {0.3, 2.0, 0}, {-0.2, 0.4, 2.0}}};
    for (int molecule = 0; molecule < peroxides + waters; ++molecule) {
        const int x = molecule % per_side, y = molecule / per_side % per_side,
                  z = molecule / (per_side * per_side);
        const Vec3 centre = state.box.cartesian(Vec3{1.0 * x, 1.0 * y, 1.0 * z} / per_side) +
                            turned({0.03, 0, 0}, 1.7 * molecule);
        for (const Vec3 offset : molecule < peroxides ? peroxide_shape : water_shape) {
            state.positions.push_back(centre + turned(offset, molecule));
        }
    }
    return state;
}

}  // namespace

SelfCheckSystem make_self_check_system() {
    SelfCheckSystem sample{
        .system = {.title = "self-check",
                   .molecule_types = {peroxide(), water()},
                   .blocks = {{0, peroxides}, {1, waters}},
                   .lennard_jones = {2, {{2.6e-3, 2.6e-6}, {}, {}, {}}}},
        .settings = {.first_step = 1,  // step 0 would be measured, by further kernels
                     .continuation = true,
                     .coulomb = {.method = Electrostatics::pme, .cutoff = 0.8},
                     .van_der_waals = {.cutoff = 0.8},
                     .mesh = {.grid = {16, 16, 16}},
                     .pair_list = {.drift_tolerance = -1, .radius = 0.9, .interval = 2},
                     .motion_removal = MotionRemoval::none},
        .state = lattice()};
    sample.state.step = sample.settings.first_step;
    generate_velocities(sample.system, 300, 1, sample.state);
    return sample;
}

}  // namespace tessera::check
