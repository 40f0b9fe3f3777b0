#pragma once

#include <functional>
#include <vector>

#include "model/pair_potential.h"
#include "model/state.h"

namespace tessera::search {

/// The error from pairs that come within the cut-off without being in the list.
struct ListError {
    double drift = 0;     // kJ/mol/ps per atom
    double pressure = 0;  // bar, from Lennard-Jones, when the list is oldest
};

/// How much further than one atom a cluster reaches, on average over directions.
double cluster_reach(double density);

/// An estimate of a list's error, after Pall and Hess, Comput. Phys. Commun. 184, 2641 (2013):
/// atoms fly freely at thermal speeds, and errors of opposite sign do not cancel. Both
/// overestimate.
class MissedPairs {
public:
    MissedPairs(const System& system, const Settings& settings, const ListConditions& conditions);
    MissedPairs(const MissedPairs&) = delete;

    /// The error of a list with this radius and a lifetime of `steps`.
    ListError error(double radius, int steps) const;
    double smallest_radius(int steps, ListError allowed) const;

private:
    /// Atoms that move and interact alike.
    struct AtomClass {
        int type = 0;
        double mass = 0;          // of the atom
        double partner_mass = 0;  // of the heaviest constraint partner, if any
        double bond_length = 0;
        double count = 0;
        double total_charge = 0;  // sum of |q|
    };

    /// A potential at evenly spaced depths inside its cut-off.
    struct Profile {
        Profile(double of_cutoff, const std::function<PairValue(double)>& at_r2);

        /// The energy and force, summed over depths and weighted by the probability that a pair
        /// from beyond `radius` gets that deep.
        PairValue weighted(double radius, double sigma) const;

        double cutoff;
        std::vector<PairValue> values;
    };

    class ShortfallTable;

    static std::vector<AtomClass> classes_of(const System& system);

    /// Merges the classes that move nearly alike, and gives them their mean Lennard-Jones
    /// parameters.
    void merge_by_mass();

    double variance(const AtomClass& atoms, double time) const;
    bool keeps_cores_apart(double buffer, int steps) const;

    std::vector<AtomClass> classes_;
    const LennardJonesTable* table_;
    LennardJonesTable merged_table_;
    NonbondedConstants constants_;
    ListConditions conditions_;
    double time_step_;
    double atoms_;
    Profile coulomb_, dispersion_, repulsion_;
};

}  // namespace tessera::search
