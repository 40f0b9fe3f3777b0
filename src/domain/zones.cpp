#include "domain/zones.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

using Image = std::array<int, 3>;

std::array<int, 6> order_of(const RankGrid& place, const Image& image) {
    return {image[2], place[2], image[1], place[1], image[0], place[0]};
}

/// Periodic shifts along the divided axes. They go one box further than a pair list's, since update
/// groups reach out of the brick.
std::vector<Image> candidate_images(int periodic_axes) {
    const int along_a = periodic_axes > 0 ? 0 : IMAGES_X + 1,
              along_b = periodic_axes > 1 ? 0 : IMAGES_Y + 1;
    std::vector<Image> images;
    for (int c = 0; c <= 2; ++c) {
        for (int b = -along_b; b <= along_b; ++b) {
            for (int a = -along_a; a <= along_a; ++a) images.push_back({a, b, c});
        }
    }
    return images;
}

bool are_near(const Extent& moved, Vec3 shift, const Extent& fixed, int periodic_axes,
              double radius) {
    double gap_squared = 0;
    for (int axis = periodic_axes; axis < 3; ++axis) {
        gap_squared += square(std::max({0.0, moved.lower[axis] + shift[axis] - fixed.upper[axis],
                                        fixed.lower[axis] - moved.upper[axis] - shift[axis]}));
    }
    return gap_squared < square(radius);
}

}  // namespace

std::vector<Zone> export_zones(const Decomposition& decomposition,
                               const std::vector<Extent>& extents, int rank, const Box& box,
                               double radius) {
    std::vector<Zone> zones;
    if (rank >= decomposition.domains() || decomposition.domains() == 1) return zones;
    for (const Image& image : candidate_images(decomposition.periodic_axes())) {
        if (image[2] != 0 && !box.is_periodic_in_z) continue;
        const Vec3 shift = image[0] * box.a + image[1] * box.b + image[2] * box.c;
        for (int peer = 0; peer < decomposition.domains(); ++peer) {
            if (order_of(decomposition.place_of(rank), image) <=
                order_of(decomposition.place_of(peer), {}))
                continue;
            if (!are_near(extents[rank], shift, extents[peer], decomposition.periodic_axes(),
                          radius))
                continue;
            zones.push_back({to_float4(extents[peer].lower),
                             to_float4(extents[peer].upper),
                             {image[0], image[1], image[2], peer}});
        }
    }
    return zones;
}

}  // namespace tessera::domain
