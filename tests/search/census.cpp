#include "search/census.h"

#include <algorithm>

#include "domain/transfer.h"
#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

PairKey key_of(int first, int second, int a, int b, int c) {
    return std::min(PairKey{first, second, a, b, c}, PairKey{second, first, -a, -b, -c});
}

/// The whole numbers n for which |offset + n edge| is within the radius.
std::pair<int, int> images_within(double offset, double edge, double radius) {
    return {static_cast<int>(std::ceil((-radius - offset) / edge)),
            static_cast<int>(std::floor((radius - offset) / edge))};
}

void add_images(std::map<PairKey, PairFacts>& pairs, const Box& box, double radius, int first,
                int second, Vec3 separation) {
    for (auto [c, last_c] = images_within(separation.z, box.c.z, radius); c <= last_c; ++c) {
        const Vec3 layer = separation + c * box.c;
        for (auto [b, last_b] = images_within(layer.y, box.b.y, radius); b <= last_b; ++b) {
            const Vec3 row = layer + b * box.b;
            for (auto [a, last_a] = images_within(row.x, box.a.x, radius); a <= last_a; ++a) {
                const double distance = length(row + a * box.a);
                if (distance > 0 && distance < radius)
                    pairs[key_of(first, second, a, b, c)].distance = distance;
            }
        }
    }
}

}  // namespace

std::map<PairKey, PairFacts> census(const domain::Domain& domain, const search::PairList& list,
                                    double radius) {
    const Box box = domain.read_box();
    const std::vector<Vec3> positions = domain::collect(domain, domain.atoms.positions);
    std::map<PairKey, PairFacts> pairs;
    for (int first = 0; first < size_of(positions); ++first) {
        for (int second = first; second < size_of(positions); ++second) {
            add_images(pairs, box, radius, first, second, positions[second] - positions[first]);
        }
    }

    const std::vector<AtomInfo> atom_info = domain.atoms.atom_info.read();
    const std::vector<uint> entries = list.entries().read(), masks = list.masks().read();
    const std::vector<RowSizes> sizes = list.sizes().read();
    constexpr int along_a = 2 * IMAGES_X + 1, along_b = 2 * IMAGES_Y + 1;
    for (int cluster = 0; cluster < list.clusters(); ++cluster) {
        const RowSizes row = sizes[cluster];
        for (int at = 0; at < row.masked + row.lennard_jones + row.charge_only; ++at) {
            const uint entry = entries[cluster * list.capacity().entries + at];
            const uint mask = at < row.masked ? masks[cluster * list.capacity().masks + at] : 0;
            const int image = static_cast<int>(entry >> ENTRY_SLOT_BITS);
            for (int i = 0; i < CLUSTER_SIZE; ++i) {
                const auto found = pairs.find(
                    key_of(atom_info[cluster * CLUSTER_SIZE + i].atom,
                           atom_info[entry & ENTRY_SLOT_MASK].atom, image % along_a - IMAGES_X,
                           image / along_a % along_b - IMAGES_Y, image / (along_a * along_b)));
                if (found == pairs.end() || (mask & (MASK_ABSENT << i)) != 0) continue;
                ++found->second.times_listed;
                found->second.listed_as_excluded = (mask & (MASK_EXCLUDED << i)) != 0;
            }
        }
    }
    return pairs;
}

}  // namespace tessera::testing
