#include "reference/constraints.h"

#include "kernels/host_dialect.h"
#include "model/triangles.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/constraints.h"

namespace tessera::reference {
namespace {

static_assert(GROUP_ATOMS == max_group_atoms);

using GroupRates = std::array<Vec3, GROUP_ATOMS>;

Vec3 separation(const State& state, int from, int to) {
    return state.box.nearest_image(state.positions[to] - state.positions[from]);
}

RigidGroup rigid_group(const UpdateGroup& group, const State& state,
                       const std::vector<double>& inverse_masses) {
    RigidGroup rigid{group.size, group.kind == GroupKind::water};
    std::ranges::copy(group.lengths, rigid.length);
    for (int member = 0; member < group.size; ++member) {
        rigid.inverse_mass[member] = inverse_masses[group.atoms[member]];
        if (member > 0) {
            rigid.arm[member - 1] = separation(state, group.atoms[0], group.atoms[member]);
        }
    }
    return rigid;
}

GroupRates gather(const UpdateGroup& group, std::span<const Vec3> rates) {
    GroupRates gathered{};
    for (int member = 0; member < group.size; ++member)
        gathered[member] = rates[group.atoms[member]];
    return gathered;
}

void scatter(const UpdateGroup& group, const GroupRates& gathered, std::span<Vec3> rates) {
    for (int member = 0; member < group.size; ++member)
        rates[group.atoms[member]] = gathered[member];
}

}  // namespace

Constraints::Constraints(const System& system, const Settings& settings)
    : effort_(lincs_effort(system, settings.constraints)) {
    system.for_each_atom([&](const Atom& atom, int) {
        inverse_masses_.push_back(atom.mass <= 0 ? 0 : settings.minimises() ? 1 : 1 / atom.mass);
    });
    const std::vector<UpdateGroups> by_type = update_groups_of(system);
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        const UpdateGroups& molecule = by_type[&type - system.molecule_types.data()];
        for (UpdateGroup group : molecule.groups) {
            for (int& atom : group.atoms) atom += first;
            if (group.kind != GroupKind::lone) groups_.push_back(group);
        }
        for (const auto& [atoms, wanted, in_state_b] : molecule.coupled) {
            coupled_.push_back({{first + atoms[0], first + atoms[1]}, wanted, in_state_b});
        }
    });
}

Constraints::Result Constraints::constrain(const State& state, double time,
                                           std::span<Vec3> rates) const {
    Result result;
    Triangle moment = zero_triangle();
    for (const UpdateGroup& group : groups_) {
        const RigidGroup rigid = rigid_group(group, state, inverse_masses_);
        const GroupRates unconstrained = gather(group, rates);
        GroupRates constrained = unconstrained;
        if (constrain_group(&rigid, time, constrained.data())) {
            add_impulse_moment(&moment, &rigid, unconstrained.data(), constrained.data());
            scatter(group, constrained, rates);
        } else if (result.failed.empty()) {
            result.failed.assign(group.atoms.begin(), group.atoms.begin() + group.size);
        }
    }
    result.impulse_moment = symmetric_matrix(moment.at) + sweep(state, time, rates);

    for (const auto& [atoms, wanted, in_state_b] : coupled_) {
        const auto [from, to] = atoms;
        const Vec3 moved = separation(state, from, to) + time * (rates[to] - rates[from]);
        if (result.failed.empty() && !length_holds(moved, wanted, effort_.tolerance)) {
            result.failed = {from, to};
        }
    }
    return result;
}

Matrix3 Constraints::project(const State& state, std::span<Vec3> rates) const {
    Triangle moment = zero_triangle();
    for (const UpdateGroup& group : groups_) {
        const RigidGroup rigid = rigid_group(group, state, inverse_masses_);
        const GroupRates unconstrained = gather(group, rates);
        GroupRates projected = unconstrained;
        project_group(&rigid, projected.data());
        add_impulse_moment(&moment, &rigid, unconstrained.data(), projected.data());
        scatter(group, projected, rates);
    }
    return symmetric_matrix(moment.at) + sweep(state, std::nullopt, rates);
}

double Constraints::squared_errors(const State& state) const {
    double sum = 0;
    const auto add = [&](int from, int to, double wanted) {
        sum += square(relative_error(separation(state, from, to), wanted));
    };
    for (const UpdateGroup& group : groups_) {
        for (int member = 1; member < group.size && group.kind == GroupKind::star; ++member) {
            add(group.atoms[0], group.atoms[member], group.lengths[member - 1]);
        }
    }
    for (const auto& [atoms, wanted, in_state_b] : coupled_) add(atoms[0], atoms[1], wanted);
    return sum;
}

Matrix3 Constraints::sweep(const State& state, std::optional<double> time,
                           std::span<Vec3> rates) const {
    std::vector<Vec3> bonds;
    for (const Constraint& constraint : coupled_) {
        bonds.push_back(separation(state, constraint.atoms[0], constraint.atoms[1]));
    }
    Matrix3 moment{};
    std::vector<Vec3> impulses(coupled_.size());
    for (int pass = 0; pass < effort_.sweeps; ++pass) {
        for (int i = 0; i < size_of(coupled_); ++i) {
            const auto [from, to] = coupled_[i].atoms;
            const Vec3 relative = rates[to] - rates[from];
            const double weight = inverse_masses_[from] + inverse_masses_[to];
            impulses[i] = bonds[i] * (time ? lincs_impulse(bonds[i], coupled_[i].length, relative,
                                                           *time, weight)
                                           : lincs_projection(bonds[i], relative, weight));
        }
        for (int i = 0; i < size_of(coupled_); ++i) {
            const auto [from, to] = coupled_[i].atoms;
            rates[from] -= inverse_masses_[from] * impulses[i];
            rates[to] += inverse_masses_[to] * impulses[i];
            moment += outer(bonds[i], impulses[i]);
        }
    }
    return moment;
}

}  // namespace tessera::reference
