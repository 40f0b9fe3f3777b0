#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "model/box.h"

namespace tessera::domain {

/// A domain's bounds, as fractions of the brick that the box's diagonal spans. The brick is a unit
/// cell of a triclinic box too, so domains are always rectangular.
struct Region {
    Vec3 lower = {0, 0, 0};
    Vec3 upper = {1, 1, 1};
    int periodic_axes = 3;  // the first this many axes are undivided, and wrap within a rank
};

using RankGrid = std::array<int, 3>;

/// Whether some grid of `domains` domains has none far thinner than the cut-off.
bool can_divide(const Box& box, double cutoff, int domains);

/// The grid with the smallest halos, for the ranks that are not `set_aside`. Throws InputError,
/// naming rank counts that fit, if there is none.
RankGrid choose_rank_grid(const Box& box, double cutoff, int ranks, int set_aside = 0);

/// The halo of a domain of this size, in nm^3.
double halo_volume(Vec3 size, int periodic_axes, double radius);

/// Space divided into slabs along z, each slab into rows along y, and each row into domains along
/// x. Every slab and row has boundaries of its own, so that all loads can be equal.
class Decomposition {
public:
    explicit Decomposition(RankGrid grid);

    const RankGrid& grid() const { return grid_; }
    int domains() const { return static_cast<int>(regions_.size()); }
    int periodic_axes() const { return regions_.front().periodic_axes; }
    const Region& region_of(int rank) const { return regions_[rank]; }
    RankGrid place_of(int rank) const;

    /// The domain that holds any image of a position.
    int owner_of(const Box& box, Vec3 position) const;

    /// Moves the boundaries part of the way towards equal `loads`, given by domain.
    void balance(std::span<const double> loads);

    /// Places the boundaries so that domains have about equally many atoms.
    void fit_to(const Box& box, std::span<const Vec3> positions);

private:
    int stride_along(int axis) const;
    void balance_along(int axis, int first_rank, std::span<const double> loads);
    void set_boundaries(int axis, int first_rank, const std::vector<double>& boundaries);

    RankGrid grid_;
    std::vector<Region> regions_;
};

/// How much longer the slowest works than the average.
double imbalance_of(std::span<const double> loads);

/// Ranks on one card wait for each other's kernels, so their own times are noise. This gives each
/// the mean of those with the same number in `cards`. Zero is a device that no other rank has.
std::vector<double> pooled_by_card(std::span<const double> loads,
                                   std::span<const std::size_t> cards);

}  // namespace tessera::domain
