#pragma once

#include <vector>

#include "dynamics/records.h"
#include "model/system.h"

namespace tessera::dynamics {

/// A system's coupled constraints, cut into blocks of `size` atoms. A network that does not
/// fit one block is shared by several, which overlap: around its core each also holds the atoms
/// that can influence the core within one launch.
struct LincsBlocks {
    std::vector<BlockMember> members;
    std::vector<BlockLink> links;  // every member's first, then every member's second, and so on
    std::vector<float> length_changes;  // of those links, from state A to state B
    int size = 0;
    int links_per_atom = 0;
    int overlap = 0;  // how many constraints deep; zero if every network is whole in one block
};

/// The overlap is reduced where a dense network would leave too few core atoms in a block.
LincsBlocks divide_into_blocks(const System& system, int wanted_overlap);

}  // namespace tessera::dynamics
