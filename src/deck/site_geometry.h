#pragma once

#include <map>

#include "deck/molecule.h"

namespace tessera::deck {

/// Works out the parameters that a topology leaves out of a virtual site, from the equilibrium
/// lengths and angles around it.
class SiteGeometry {
public:
    SiteGeometry(const Molecule& molecule, const ForceField& force_field);

    /// The parameters as a topology would write them. Throws BadLine if something is missing.
    std::vector<double> derive(const SiteRecord& record) const;

private:
    double bond(int first, int second) const;
    double angle(int first, int middle, int last) const;
    bool rests_on_dummy_masses(const VirtualSite& site) const;
    std::vector<double> on_dummy_masses(const VirtualSite& site) const;
    std::vector<double> out_of_plane(const VirtualSite& site) const;
    std::vector<double> unmirrored(const VirtualSite& site) const;

    const Molecule& molecule_;
    const ForceField& force_field_;
    std::map<AtomPair, double> lengths_;
    std::map<std::array<int, 3>, double> angles_;
};

}  // namespace tessera::deck
