#pragma once

#include <string_view>
#include <vector>

#include "deck/tpr/stream.h"

namespace tessera::deck::tpr {

/// One of GROMACS's interaction types, by the directive and function number of a topology.
struct InteractionType {
    std::string_view directive;  // empty for an energy term, which has no interactions
    int function = 0;
    int atoms = 0;

    /// A letter for each stored parameter, giving its column in a topology's line: "a" is the
    /// first. Capitals are integers, and a dot is a real number that a topology does not have.
    std::string_view columns;

    bool is(std::string_view name, int number) const {
        return directive == name && function == number;
    }
};

/// The types that a version has. Their places in this list are their numbers in the file.
std::vector<InteractionType> interaction_types(int version);

/// Reads one set of parameters, and returns it as a topology would write it: state A, then any
/// state B. Lennard-Jones parameters are c6 and c12.
std::vector<double> read_columns(Stream& in, const InteractionType& type);

}  // namespace tessera::deck::tpr
