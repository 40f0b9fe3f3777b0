#pragma once

#include <functional>
#include <string>

#include "model/system.h"

namespace tessera::output {

/// Calls visit(atom, its index, its residue's number) for every atom. As in GROMACS, molecules of
/// one residue are numbered in turn, after the highest number in any larger molecule.
void for_each_numbered_atom(const System& system,
                            const std::function<void(const Atom&, int, int)>& visit);

/// Such as "atom 23 (CA of LYS 2)", counting from 1 as files do.
std::string describe_atom(const System& system, int index);

}  // namespace tessera::output
