#include "deck/tpr/interactions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "deck/text.h"

namespace tessera::deck::tpr {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// The Fourier coefficients of both states, from their Ryckaert-Bellemans form.
std::vector<double> fourier_coefficients(const std::vector<double>& stored) {
    std::vector<double> values;
    for (const double* c : {&stored[0], &stored[6]}) {
        values.insert(values.end(), {-1.5 * c[3] - 2 * c[1], -c[4] - c[2], -c[3] / 2, -c[4] / 4});
    }
    return values;
}

/// grompp stores some parameters in the form that its formulas use.
void undo_conversions(const Stream& in, const InteractionType& type, std::vector<double>& p) {
    if (type.is("bonds", 2)) {
        for (double* value : {&p[0], &p[2]}) {
            in.require(*value >= 0, "the square of a bond's length is negative");
            *value = std::sqrt(*value);
        }
    } else if (type.is("angles", 2)) {
        for (double* value : {&p[0], &p[2]}) {
            in.require(std::abs(*value) <= 1, "an angle's cosine is beyond 1");
            *value = std::acos(*value) * degrees_per_radian;
        }
    } else if (type.is("dihedrals", 5)) {
        p = fourier_coefficients(p);
    } else if (type.is("virtual_sites3", 3)) {
        p = {std::atan2(p[1], p[0]) * degrees_per_radian, std::hypot(p[0], p[1])};
    } else if (type.columns == "abdeC") {
        p.push_back(p[2]);  // both states have one multiplicity,
    } else if (type.columns == "bAd") {
        p[2] = p[0];  // or one table
    }
}

}  // namespace

std::vector<InteractionType> interaction_types(int version) {
    const bool has_b = version >= since::restricted_state_b;
    const std::string_view born = version < since::no_implicit_solvent ? "....." : "";
    std::vector<InteractionType> types;
    const auto add = [&](std::initializer_list<InteractionType> more) {
        types.insert(types.end(), more);
    };
    const auto add_energies = [&](int count) { types.resize(types.size() + count); };
    // clang-format off
    add({{"bonds", 1, 2, "abcd"}, {"bonds", 2, 2, "abcd"}, {"bonds", 3, 2, "abcdef"},
         {"bonds", 4, 2, "abc"}, {"bonds", 5, 2, ""}, {"bonds", 6, 2, "abcd"},
         {"bonds", 7, 2, "ab"}, {"bonds", 8, 2, "bAd"}, {"bonds", 9, 2, "bAd"},
         {"bonds", 10, 2, "abcdefgh"}});
    add({{"angles", 1, 3, "abcd"}, {"angles", 2, 3, "abcd"},
         {"angles", 10, 3, has_b ? "abcd" : "ab"}, {"angles", 9, 3, "badc"},
         {"angles", 3, 3, "abc"}, {"angles", 4, 3, "abcd"}, {"angles", 5, 3, "abcdefgh"},
         {"angles", 6, 3, "abcdef"}, {"angles", 8, 3, "bAd"}});
    add({{"dihedrals", 1, 4, "abdeC"}, {"dihedrals", 3, 4, "abcdefghijkl"},
         {"dihedrals", 10, 4, has_b ? "abcd" : "ab"},
         {"dihedrals", 11, 4, has_b ? "abcdefghijkl" : "abcdef"},
         {"dihedrals", 5, 4, "abcdefghijkl"}, {"dihedrals", 2, 4, "abcd"},
         {"dihedrals", 4, 4, "abdeC"}, {"dihedrals", 8, 4, "bAd"}, {"cmap", 1, 5, "AB"}});
    for (const int pair : {1, 2, 3}) add({{"generalised Born pairs", pair, 2, born}});
    add_energies(2);
    add({{"pairs", 1, 2, "abcd"}, {}, {"pairs", 2, 2, "abcde"}, {"pairs_nb", 1, 2, "abcd"},
         {"nonbond_params", 1, 2, "ab"}, {"nonbond_params", 2, 2, "abc"}});
    add_energies(9);
    add({{"polarization", 1, 2, "a"}, {"water_polarization", 1, 5, "abcdef"},
         {"thole_polarization", 1, 4, version < since::shorter_thole ? "abc." : "abc"},
         {"polarization", 2, 2, "abc"}});
    add({{"position_restraints", 1, 1, "...abc...def"}, {"position_restraints", 2, 1, "A...bc"},
         {"distance_restraints", 1, 2, "ABcdef"}, {}, {"orientation_restraints", 1, 2, "ABCdef"},
         {}, {"angle_restraints", 1, 4, "abdeC"}, {"angle_restraints_z", 1, 2, "abdeC"},
         {"dihedral_restraints", 1, 4, "abcdef"}, {}});
    add({{"constraints", 1, 2, "ab"}, {"constraints", 2, 2, "ab"}, {"settles", 1, 3, "ab"}});
    if (version >= since::site_1) add({{"virtual_sites1", 1, 2, ""}});
    add({{"virtual_sites2", 1, 3, "a"}});
    if (version >= since::site_2fd) add({{"virtual_sites2", 2, 3, "a"}});
    add({{"virtual_sites3", 1, 4, "ab"}, {"virtual_sites3", 2, 4, "ab"},
         {"virtual_sites3", 3, 4, "ab"}, {"virtual_sites3", 4, 4, "abc"},
         {"virtual_sites4", 1, 5, "abc"}, {"virtual_sites4", 2, 5, "abc"},
         {"virtual_sitesn", 3, 2, "Ab"}});  // one entry for each parent: their number, its weight
    // clang-format on
    add_energies(18 + (version >= since::density_fitting) + (version >= since::neural_networks));
    return types;
}

std::vector<double> read_columns(Stream& in, const InteractionType& type) {
    std::vector<double> values;
    for (const char letter : type.columns) {
        if (letter == '.') {
            in.skip_reals(1);
            continue;
        }
        const std::size_t column = to_lower(letter) - 'a';
        values.resize(std::max(values.size(), column + 1));
        values[column] = letter == to_lower(letter) ? in.real() : in.integer();
    }
    undo_conversions(in, type, values);
    return values;
}

}  // namespace tessera::deck::tpr
