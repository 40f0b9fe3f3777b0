#include "reference/constraints.h"

#include "kernels/host_dialect.h"
#include "model/driving.h"
#include "model/triangles.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/constraints.h"
#include "kernels/formulas/driving.h"

namespace tessera::reference {
namespace {

static_assert(GROUP_ATOMS == max_group_atoms);

using GroupRates = std::array<Vec3, GROUP_ATOMS>;

Vec3 separation(const State& state, int from, int to) {
    return state.box.nearest_image(state.positions[to] - state.positions[from]);
}

}  // namespace

Constraints::Constraints(const System& system, const Settings& settings)
    : system_(system),
      driving_(settings.driving),
      has_equal_masses_(settings.minimises()),
      lambda_per_time_(lambda_per_time(settings)),
      effort_(lincs_effort(system, settings.constraints)) {
    follow({});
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

void Constraints::follow(const Lambdas& lambdas) {
    lambda_ = lambdas[LambdaPart::bonded];
    inverse_masses_.clear();
    system_.for_each_atom([&](const Atom& atom, int) {
        const double mass = std::lerp(atom.mass, atom.state_b().mass, lambdas[LambdaPart::mass]);
        inverse_masses_.push_back(mass <= 0 ? 0 : has_equal_masses_ ? 1 : 1 / mass);
    });
}

Constraints::Result Constraints::constrain(const State& state, double time, std::span<Vec3> rates,
                                           Rates kind) const {
    return apply({state, time, rates, kind});
}

Matrix3 Constraints::project(const State& state, std::span<Vec3> rates, Rates kind) const {
    return apply({state, 0, rates, kind}).impulse_moment;
}

double Constraints::squared_errors(const State& state, double time) const {
    const double lambda = lambda_ + lambda_per_time_ * time;
    double sum = 0;
    const auto add = [&](int from, int to, double wanted) {
        sum += square(relative_error(separation(state, from, to), wanted));
    };
    for (const UpdateGroup& group : groups_) {
        for (int member = 1; member < group.size && group.kind == GroupKind::star; ++member) {
            add(group.atoms[0], group.atoms[member],
                group.lengths[member - 1] + lambda * group.length_changes[member - 1]);
        }
    }
    for (const Constraint& link : coupled_)
        add(link.atoms[0], link.atoms[1], link.length + lambda * link.length_change());
    return sum;
}

Constraints::Result Constraints::apply(const Pass& pass) const {
    Result result;
    constrain_groups(pass, result);
    sweep(pass, result);
    return result;
}

void Constraints::hold_frozen(std::span<Vec3> rates) const {
    for (int atom = 0; atom < size_of(system_.frozen_axes); ++atom)
        rates[atom] = free_part(rates[atom], system_.frozen_axes[atom]);
}

double Constraints::weight_of(const Pass& pass, int atom) const {
    const bool is_start = pass.kind == Rates::starting_displacements;
    return weight_in_constraints(inverse_masses_[atom], system_.frozen_axes_of(atom),
                                 is_start ? starting_share_of_frozen : 0);
}

double Constraints::lambda_of_lengths(const Pass& pass) const {
    return lambda_ + (pass.kind == Rates::velocities ? lambda_per_time_ * pass.time : 0);
}

Vec3 Constraints::image_rate(const Pass& pass, int from, int to) const {
    if (pass.kind != Rates::velocities || !driving_.has_flow()) return {};
    const State& state = pass.state;
    return flow_at(driving_, state.box,
                   separation(state, from, to) - (state.positions[to] - state.positions[from]));
}

void Constraints::constrain_groups(const Pass& pass, Result& result) const {
    Impulses impulses = no_impulses();
    for (const UpdateGroup& group : groups_) {
        RigidGroup rigid{group.size, group.kind == GroupKind::water};
        for (int arm = 0; arm < GROUP_ARMS; ++arm) {
            rigid.length_change[arm] = group.length_changes[arm];
            rigid.length[arm] =
                group.lengths[arm] + lambda_of_lengths(pass) * group.length_changes[arm];
        }
        GroupRates before{};
        bool is_anchored = false;
        for (int member = 0; member < group.size; ++member) {
            const int leader = group.atoms[0], atom = group.atoms[member];
            rigid.inverse_mass[member] = weight_of(pass, atom);
            if (member > 0) rigid.arm[member - 1] = separation(pass.state, leader, atom);
            before[member] = pass.rates[atom] + image_rate(pass, leader, atom);
            is_anchored = is_anchored || system_.is_wholly_frozen(atom);
        }

        GroupRates after = before;
        bool solved = true;
        if (is_anchored) {
            solved = constrain_anchored(&rigid, pass.time, after.data(), &impulses);
        } else {
            if (pass.time == 0) project_group(&rigid, after.data());
            if (pass.time != 0) solved = constrain_group(&rigid, pass.time, after.data());
            if (solved) add_group_impulses(&impulses, &rigid, before.data(), after.data());
        }
        for (int member = 0; member < group.size && solved; ++member) {
            const int atom = group.atoms[member];
            pass.rates[atom] = after[member] - image_rate(pass, group.atoms[0], atom);
        }
        if (!solved && result.failed.empty())
            result.failed.assign(group.atoms.begin(), group.atoms.begin() + group.size);
    }
    result.impulse_moment = symmetric_matrix(impulses.moment.at);
    result.impulse_work = impulses.work;
}

/// LINCS.
void Constraints::sweep(const Pass& pass, Result& result) const {
    struct Link {
        int from, to;
        double length, length_change;
        Vec3 bond, image_rate, impulse;
    };
    std::vector<Link> links;
    for (const Constraint& constraint : coupled_) {
        const auto [from, to] = constraint.atoms;
        if (weight_of(pass, from) + weight_of(pass, to) == 0) continue;
        const double change = constraint.length_change();
        links.push_back({from, to, constraint.length + lambda_of_lengths(pass) * change, change,
                         separation(pass.state, from, to), image_rate(pass, from, to)});
    }
    const auto relative_rate = [&](const Link& link) {
        return pass.rates[link.to] - pass.rates[link.from] + link.image_rate;
    };
    Matrix3 moment{};
    for (int round = 0; round < effort_.sweeps; ++round) {
        for (Link& link : links) {
            const Vec3 relative = relative_rate(link);
            const double weight = weight_of(pass, link.from) + weight_of(pass, link.to);
            link.impulse =
                link.bond * (pass.time == 0 ? lincs_projection(link.bond, relative, weight)
                                            : lincs_impulse(link.bond, link.length, relative,
                                                            pass.time, weight));
        }
        for (const Link& link : links) {
            pass.rates[link.from] -= weight_of(pass, link.from) * link.impulse;
            pass.rates[link.to] += weight_of(pass, link.to) * link.impulse;
            moment += outer(link.bond, link.impulse);
            result.impulse_work += link.length_change * dot(unit_vector(link.bond), link.impulse);
        }
    }
    result.impulse_moment += moment;
    for (const Link& link : links) {
        const Vec3 moved = link.bond + pass.time * relative_rate(link);
        if (pass.time != 0 && result.failed.empty() &&
            !length_holds(moved, link.length, effort_.tolerance))
            result.failed = {link.from, link.to};
    }
}

}  // namespace tessera::reference
