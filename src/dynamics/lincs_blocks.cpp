#include "dynamics/lincs_blocks.h"

#include <algorithm>
#include <optional>

#include "model/update_groups.h"
#include "support/arithmetic.h"
#include "support/errors.h"

namespace tessera::dynamics {
namespace {

/// A sweep takes as long as a block's teams need on one compute unit.
constexpr int smallest_block = 64, largest_block = 256;

struct Link : BlockLink {
    float length_change = 0;
};

/// An atom in the graph of coupled constraints. Its links' partners are node indices.
struct Node {
    int atom = 0;
    std::vector<Link> links;
};

std::vector<Node> coupled_atoms(const System& system) {
    const std::vector<UpdateGroups> by_type = update_groups_of(system);
    std::vector<Node> nodes;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        const std::vector<Constraint>& coupled =
            by_type[&type - system.molecule_types.data()].coupled;
        if (coupled.empty()) return;
        std::vector<int> node_of_atom(type.atoms.size(), NO_PARTNER);
        for (const Constraint& constraint : coupled) {
            for (const int atom : constraint.atoms) node_of_atom[atom] = 0;
        }
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            if (node_of_atom[atom] == NO_PARTNER) continue;
            node_of_atom[atom] = size_of(nodes);
            nodes.push_back({first + atom});
        }
        for (const Constraint& constraint : coupled) {
            const int from = node_of_atom[constraint.atoms[0]];
            const int to = node_of_atom[constraint.atoms[1]];
            const auto distance = static_cast<float>(constraint.length);
            const auto change = static_cast<float>(constraint.length_change());
            nodes[from].links.push_back({{to, distance}, change});
            nodes[to].links.push_back({{from, distance}, change});
        }
    });
    return nodes;
}

/// Fills blocks in the order of the atoms, which in topologies follows their chains.
class Packer {
public:
    Packer(const std::vector<Node>& nodes, int links_per_atom, int block_size)
        : nodes_(nodes),
          visitor_(nodes.size(), -1),
          place_(nodes.size(), NO_PARTNER),
          is_core_(nodes.size()),
          links_(links_per_atom),
          blocks_{.size = block_size} {}

    /// Empty if the atoms within `depth` constraints of some atom do not fit a block.
    std::optional<LincsBlocks> pack(int depth) {
        for (int node = 0; node < size_of(nodes_); ++node) {
            if (is_core_[node]) continue;
            const auto [near, is_whole] = surroundings(node, depth);
            if (size_of(near) > blocks_.size) return {};
            const auto is_new = [&](int other) { return place_[other] == NO_PARTNER; };
            if (size_of(open_) + std::ranges::count_if(near, is_new) > blocks_.size) close_block();
            for (const int other : near) {
                join(other);
                if (other == node || is_whole) claim(other);
            }
            if (!is_whole) blocks_.overlap = depth;
        }
        close_block();
        blocks_.links_per_atom = size_of(links_);
        for (const std::vector<Link>& row : links_) {
            for (const Link& link : row) {
                blocks_.links.push_back({link.partner, link.distance});
                blocks_.length_changes.push_back(link.length_change);
            }
        }
        return std::move(blocks_);
    }

private:
    /// The nodes within `depth` constraints of `centre`, and whether they are a whole network.
    std::pair<std::vector<int>, bool> surroundings(int centre, int depth) {
        std::vector<int> found = {centre};
        visitor_[centre] = centre;
        int next = 0;
        for (; depth > 0 && next < size_of(found) && size_of(found) <= blocks_.size; --depth) {
            for (const int end = size_of(found); next < end; ++next) {
                for (const Link& link : nodes_[found[next]].links) {
                    if (visitor_[link.partner] != centre) found.push_back(link.partner);
                    visitor_[link.partner] = centre;
                }
            }
        }
        const bool is_whole = next == size_of(found);
        return {std::move(found), is_whole};
    }

    void join(int node) {
        if (place_[node] != NO_PARTNER) return;
        place_[node] = size_of(open_);
        open_.push_back(node);
        blocks_.members.push_back({nodes_[node].atom, 0});
    }

    void claim(int node) {
        if (is_core_[node]) return;
        is_core_[node] = true;
        blocks_.members[blocks_.members.size() - open_.size() + place_[node]].is_core = 1;
    }

    void close_block() {
        const int first = size_of(blocks_.members) - size_of(open_);
        blocks_.members.resize(first + blocks_.size, {NO_ATOM, 0});
        for (std::vector<Link>& row : links_) row.resize(first + blocks_.size, {{NO_PARTNER, 0}});
        for (const int node : open_) {
            for (int row = 0; Link link : nodes_[node].links) {
                link.partner = place_[link.partner];
                links_[row++][first + place_[node]] = link;
            }
        }
        for (const int node : open_) place_[node] = NO_PARTNER;
        open_.clear();
    }

    const std::vector<Node>& nodes_;
    std::vector<int> visitor_;  // by node: the last centre that reached it
    std::vector<int> place_;    // by node: its index in the open block
    std::vector<bool> is_core_;
    std::vector<int> open_;
    std::vector<std::vector<Link>> links_;
    LincsBlocks blocks_;
};

}  // namespace

LincsBlocks divide_into_blocks(const System& system, int wanted_overlap) {
    const std::vector<Node> nodes = coupled_atoms(system);
    if (nodes.empty()) return {};
    int links = 0;
    for (const Node& node : nodes) links = std::max(links, size_of(node.links));

    for (int size = smallest_block; size <= largest_block; size *= 2) {
        if (auto whole = Packer(nodes, links, size).pack(size)) return std::move(*whole);
    }
    const int least_overlap = 2;  // one sweep, and the check of the lengths
    const std::size_t most_members = 4 * nodes.size() + largest_block;
    for (int overlap = std::max(wanted_overlap, least_overlap); overlap >= least_overlap;
         --overlap) {
        auto blocks = Packer(nodes, links, largest_block).pack(overlap);
        if (blocks && (blocks->members.size() <= most_members || overlap == least_overlap)) {
            return std::move(*blocks);
        }
    }
    throw InputError("an atom has more than 255 others within two constraints of it");
}

}  // namespace tessera::dynamics
