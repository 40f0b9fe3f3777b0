#include "deck/slab_settings.h"

namespace tessera::deck {
namespace {

bool has_walls(const Mdp& mdp) {
    const bool is_open = mdp.keyword("pbc") == "xy";
    const int walls = mdp.integer("nwall", not_negative);
    if (is_open && walls != 2) {
        mdp.reject("pbc", "it needs nwall = 2, as in GROMACS; Tessera has no unbounded systems");
    } else if (!is_open && walls > 0) {
        mdp.reject("nwall", "walls need pbc = xy");
    }
    return is_open && walls == 2;
}

std::array<double, 2> read_wall_densities(const Mdp& mdp) {
    const std::vector<double> densities = mdp.numbers("wall-density", positive);
    if (densities.size() == 2) return {densities[0], densities[1]};
    mdp.reject("wall-density", "this wall-type takes one for each of the two walls");
    return {};
}

}  // namespace

SlabSettings read_slab(const Mdp& mdp, const Settings& settings) {
    SlabSettings slab;
    slab.corrects_dipole =
        settings.coulomb.method == Electrostatics::pme && mdp.keyword("ewald-geometry") == "3dc";
    slab.has_walls = has_walls(mdp);
    if (!slab.has_walls) return slab;

    using enum WallPotential;
    slab.potential = mdp.choose<WallPotential>(
        "wall-type", {{"9-3", nine_three}, {"10-4", ten_four}, {"12-6", twelve_six}});
    if (slab.potential != twelve_six) slab.densities = read_wall_densities(mdp);
    if (const double reach = mdp.number("wall-r-linpot"); reach > 0) slab.linear_below = reach;
    if (settings.uses_mesh()) slab.mesh_stretch = mdp.number("wall-ewald-zfac", {2, "2 or more"});
    return slab;
}

Words wall_type_names(const Mdp& mdp, const SlabSettings& slab) {
    if (!slab.has_walls) return {};
    Words names = mdp.words("wall-atomtype");
    if (names.size() == 2) return names;
    mdp.reject("wall-atomtype", "it takes one atom type for each of the two walls");
    return {};
}

}  // namespace tessera::deck
