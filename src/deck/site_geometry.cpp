#include "deck/site_geometry.h"

#include <algorithm>

#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera::deck {

SiteGeometry::SiteGeometry(const Molecule& molecule, const ForceField& force_field)
    : molecule_(molecule), force_field_(force_field) {
    for (const Term& term : molecule.type.terms) {
        const auto [i, j, k, l, m] = term.atoms;
        if (has_trait(term.kind, Function::has_length)) {
            lengths_.insert({{std::min(i, j), std::max(i, j)}, term.parameters[0]});
        } else if (has_trait(term.kind, Function::bends) &&
                   has_trait(term.kind, Function::has_angle)) {
            angles_.insert({{std::min(i, k), j, std::max(i, k)}, term.parameters[0]});
        }
    }
    for (const auto& [atoms, length, length_in_state_b] : molecule.type.constraints) {
        lengths_.insert({{std::ranges::min(atoms), std::ranges::max(atoms)}, length});
    }
}

double SiteGeometry::bond(int first, int second) const {
    const auto found = lengths_.find({std::min(first, second), std::max(first, second)});
    if (found != lengths_.end()) return found->second;
    throw BadLine{format("there is no bond {}-{} to derive them from", first + 1, second + 1)};
}

double SiteGeometry::angle(int first, int middle, int last) const {
    const auto found = angles_.find({std::min(first, last), middle, std::max(first, last)});
    if (found != angles_.end()) return found->second;
    throw BadLine{
        format("there is no angle {}-{}-{} to derive them from", first + 1, middle + 1, last + 1)};
}

/// pdb2gmx replaces a CH3 or NH3 group by two masses, which are known by their atom types.
bool SiteGeometry::rests_on_dummy_masses(const VirtualSite& site) const {
    return std::all_of(site.parents.begin() + 1, site.parents.end(), [&](int atom) {
        const std::string name =
            lower_case(force_field_.type(molecule_.type.atoms[atom].type).name);
        return name.starts_with("mnh") || name.starts_with("mch3");
    });
}

/// The group's heavy atom follows the two masses. It lies on the axis from the anchor to their
/// midpoint, and its hydrogens on a circle around that axis.
std::vector<double> SiteGeometry::on_dummy_masses(const VirtualSite& site) const {
    const int anchor = site.parents[0];
    const int heavy = std::max(site.parents[1], site.parents[2]) + 1;
    const double arm = bond(anchor, site.parents[1]);
    if (arm != bond(anchor, site.parents[2])) throw BadLine{"its dummy masses are not symmetric"};
    const double mass_radius = bond(site.parents[1], site.parents[2]) / 2;
    const double mass_height = std::sqrt(square(arm) - square(mass_radius));
    double height = bond(anchor, heavy);
    double radius = 0;
    if (site.site != heavy) {
        const double opening = angle(anchor, heavy, site.site);
        height -= bond(heavy, site.site) * std::cos(opening);
        radius = bond(heavy, site.site) * std::sin(opening);
    }
    const double along = height / mass_height / 2;
    const double across = radius / mass_radius / 2;
    if (site.kind == SiteKind::weighted) return {along + across, along - across};
    const double turn = 120 * units::degree;
    return {along + across * std::cos(turn), along - across * std::cos(turn),
            across * std::sin(turn) / mass_height};
}

std::vector<double> SiteGeometry::out_of_plane(const VirtualSite& site) const {
    const int centre = site.parents[0];
    const double distance = bond(site.site, centre);
    const double first_arm = bond(centre, site.parents[1]);
    const double second_arm = bond(centre, site.parents[2]);
    const double opening = angle(site.parents[1], centre, site.parents[2]);
    // The site's projections on the two bonds give its coefficients.
    const double on_first = distance * std::cos(angle(site.site, centre, site.parents[1]));
    const double on_second = distance * std::cos(angle(site.site, centre, site.parents[2]));
    const double first = (on_first - on_second * std::cos(opening)) / square(std::sin(opening));
    const double second = (on_second - on_first * std::cos(opening)) / square(std::sin(opening));
    const double height = std::sqrt(square(distance) - first * on_first - second * on_second);
    return {first / first_arm, second / second_arm,
            -height / (first_arm * second_arm * std::sin(opening))};
}

std::vector<double> SiteGeometry::unmirrored(const VirtualSite& site) const {
    const int centre = site.parents[0];
    const auto arm = [&](int parent) { return bond(centre, site.parents[parent]); };
    const auto opening = [&](int parent) { return angle(site.site, centre, site.parents[parent]); };
    const auto along = [&](int parent) { return arm(parent) * std::cos(opening(parent)); };
    const auto across = [&](int parent) { return arm(parent) * std::sin(opening(parent)); };
    switch (site.kind) {
        case SiteKind::three_fixed_distance:
            return {across(1) / (across(1) + across(2)), -bond(site.site, centre)};
        case SiteKind::three_fixed_angle:
            return {opening(1) / units::degree, bond(site.site, centre)};
        case SiteKind::four_fixed_distance_normal:
            return {along(1) / along(2), along(1) / along(3), bond(site.site, centre)};
        default:
            if (rests_on_dummy_masses(site)) return on_dummy_masses(site);
            if (site.kind == SiteKind::three_out_of_plane) return out_of_plane(site);
            throw BadLine{"they can be derived only for a CH3 or NH3 group on dummy masses"};
    }
}

std::vector<double> SiteGeometry::derive(const SiteRecord& record) const {
    std::vector<double> parameters = unmirrored(record.site);
    if (!std::ranges::all_of(parameters, [](double value) { return std::isfinite(value); })) {
        throw BadLine{"the lengths and angles around it are impossible"};
    }
    if (record.mirrored) {
        double& handed =
            record.site.kind == SiteKind::three_fixed_angle ? parameters[0] : parameters[2];
        handed = -handed;
    }
    return parameters;
}

}  // namespace tessera::deck
