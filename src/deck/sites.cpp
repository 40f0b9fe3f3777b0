#include <algorithm>
#include <numbers>
#include <numeric>
#include <set>

#include "deck/site_geometry.h"

namespace tessera::deck {
namespace {

using SiteOfAtom = std::vector<const SiteRecord*>;

void put_in_model_form(VirtualSite& site) {
    std::vector<double>& p = site.parameters;
    if (site.kind == SiteKind::weighted && p.size() < site.parents.size()) {
        p.insert(p.begin(), 1 - std::accumulate(p.begin(), p.end(), 0.0));
    } else if (site.kind == SiteKind::three_fixed_angle) {
        const double angle = p[0] * std::numbers::pi / 180;
        p = {p[1] * std::cos(angle), p[1] * std::sin(angle)};
    }
}

SiteOfAtom sites_by_atom(const Molecule& molecule, Problems& problems) {
    SiteOfAtom site_of(molecule.type.atoms.size());
    for (const SiteRecord& record : molecule.sites) {
        const int atom = record.site.site;
        if (std::exchange(site_of[atom], &record)) {
            problems.error(record.place, "atom {} is already a virtual site", atom + 1);
        }
    }
    return site_of;
}

/// Orders virtual sites so that each follows the sites that it is constructed from.
std::vector<VirtualSite> in_building_order(const Molecule& molecule, const SiteOfAtom& site_of,
                                           Problems& problems) {
    std::vector<int> unbuilt_parents(site_of.size());
    std::vector<std::vector<int>> children(site_of.size());
    std::vector<VirtualSite> ordered;
    for (const SiteRecord& record : molecule.sites) {
        for (const int parent : record.site.parents) {
            if (!site_of[parent]) continue;
            ++unbuilt_parents[record.site.site];
            children[parent].push_back(record.site.site);
        }
        if (unbuilt_parents[record.site.site] == 0) ordered.push_back(record.site);
    }
    for (std::size_t built = 0; built < ordered.size(); ++built) {
        for (const int child : children[ordered[built].site]) {
            if (--unbuilt_parents[child] == 0) ordered.push_back(site_of[child]->site);
        }
    }
    for (const SiteRecord& record : molecule.sites) {
        if (unbuilt_parents[record.site.site] == 0) continue;
        problems.error(record.place, "virtual site {} is built from a cycle of sites",
                       record.site.site + 1);
    }
    return ordered;
}

/// grompp's rules for the bonds, angles and dihedrals that virtual sites hold constant.
class ConstantTerms {
public:
    using Atoms = std::span<const int>;

    ConstantTerms(const MoleculeType& type, const SiteOfAtom& site_of) : site_of_(site_of) {
        for (const Constraint& constraint : type.constraints) {
            constrained_.insert(std::minmax(constraint.atoms[0], constraint.atoms[1]));
        }
    }

    bool has_bond(Atoms atoms, bool is_constraint) const {
        for (int end = 0; end < 2; ++end) {
            const VirtualSite* site = site_at(atoms[end]);
            const int other = atoms[1 - end];
            if (site && !site_of_[other] && other == site->parents[0] &&
                (keeps_distance(site->kind) ||
                 (is_constraint && site->kind == SiteKind::three_out_of_plane))) {
                return true;
            }
        }
        return is_fixed_by_frame(atoms, keeps_distance);
    }

    bool has_term(const Term& term) const {
        const Atoms atoms = std::span(term.atoms).first(shape_of(term.kind).atoms);
        if (std::ranges::none_of(atoms, [&](int atom) { return site_at(atom); })) return false;
        if (has_trait(term.kind, Function::has_length)) return has_bond(atoms, false);
        if (has_trait(term.kind, Function::bends)) return is_fixed_by_frame(atoms, keeps_angle);
        return (term.kind == TermKind::proper_dihedral ||
                term.kind == TermKind::improper_dihedral) &&
               common_frame(atoms, true);
    }

private:
    static bool keeps_angle(SiteKind kind) { return kind == SiteKind::three_fixed_angle; }
    static bool keeps_distance(SiteKind kind) {
        return keeps_angle(kind) || kind == SiteKind::three_fixed_distance ||
               kind == SiteKind::four_fixed_distance_normal;
    }

    /// grompp's rules ignore [ virtual_sitesn ].
    const VirtualSite* site_at(int atom) const {
        return site_of_[atom] && site_of_[atom]->function ? &site_of_[atom]->site : nullptr;
    }

    /// The constructing atoms common to all sites in `atoms`, if they include every real atom
    /// there. In a dihedral, only sites with as many constructing atoms as the first are compared.
    const std::vector<int>* common_frame(Atoms atoms, bool is_dihedral = false) const {
        const std::vector<int>* frame = nullptr;
        for (const int atom : atoms) {
            const VirtualSite* site = site_at(atom);
            if (site && !frame) frame = &site->parents;
            if (site && is_dihedral && site->parents.size() != frame->size()) continue;
            if (site && !std::ranges::is_permutation(site->parents, *frame)) return nullptr;
        }
        const auto belongs = [&](int atom) {
            return site_of_[atom] || std::ranges::count(*frame, atom) > 0;
        };
        return frame && std::ranges::all_of(atoms, belongs) ? frame : nullptr;
    }

    bool is_fixed_by_frame(Atoms atoms, bool (*is_kept_by)(SiteKind)) const {
        const std::vector<int>* frame = common_frame(atoms);
        if (!frame) return false;
        const auto is_fixed = [&](int atom) {
            if (site_of_[atom]) return !site_at(atom) || is_kept_by(site_at(atom)->kind);
            return std::ranges::find(*frame, atom) - frame->begin() < 2;
        };
        return std::ranges::all_of(atoms, is_fixed) || is_rigid(*frame);
    }

    bool is_rigid(const std::vector<int>& frame) const {
        for (std::size_t at = 0; at < frame.size(); ++at) {
            if (!constrained_.contains(std::minmax(frame[at], frame[(at + 1) % frame.size()]))) {
                return false;
            }
        }
        return true;
    }

    const SiteOfAtom& site_of_;
    std::set<std::pair<int, int>> constrained_;
};

}  // namespace

void order_sites(Molecule& molecule, Problems& problems) {
    const long errors = problems.error_count();
    const SiteOfAtom site_of = sites_by_atom(molecule, problems);
    for (SiteRecord& record : molecule.sites) put_in_model_form(record.site);
    if (problems.error_count() == errors)
        molecule.type.sites = in_building_order(molecule, site_of, problems);
}

void resolve_sites(Molecule& molecule, const ForceField& force_field, Problems& problems) {
    if (molecule.sites.empty()) return;
    const long errors = problems.error_count();
    const SiteGeometry geometry(molecule, force_field);
    for (SiteRecord& record : molecule.sites) {
        try {
            if (record.derives) record.site.parameters = geometry.derive(record);
        } catch (const BadLine& bad) {
            problems.error(record.place, "this site has no parameters, and {}", bad.message);
        }
    }
    if (problems.error_count() == errors) order_sites(molecule, problems);
    const SiteOfAtom site_of = sites_by_atom(molecule, problems);
    MoleculeType& type = molecule.type;
    const ConstantTerms constant(type, site_of);
    const auto constant_constraints = std::erase_if(
        type.constraints,
        [&](const Constraint& constraint) { return constant.has_bond(constraint.atoms, true); });
    const auto is_constant_bond = [&](const Term& term) {
        return has_trait(term.kind, Function::connects) && constant.has_term(term);
    };
    type.had_constant_bonds =
        constant_constraints > 0 || std::ranges::any_of(type.terms, is_constant_bond);
    std::erase_if(type.terms, [&](const Term& term) { return constant.has_term(term); });
}

}  // namespace tessera::deck
