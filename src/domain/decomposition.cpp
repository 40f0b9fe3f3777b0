#include "domain/decomposition.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <string>

#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::domain {
namespace {

/// The least domain width, in cut-offs. A thinner domain's halo has many times its own atoms.
constexpr double thinnest_domain = 0.4;

/// Damps load balancing, since timings are noisy and load is uneven within a domain.
constexpr double balance_step = 0.5;

/// The least width that balancing leaves a domain, relative to an even division.
constexpr double smallest_share = 0.1;

int periodic_axes_of(const RankGrid& grid) {
    return static_cast<int>(std::ranges::find_if(grid, [](int parts) { return parts > 1; }) -
                            grid.begin());
}

std::optional<RankGrid> best_grid(const Box& box, double cutoff, int ranks) {
    std::optional<RankGrid> best;
    double smallest_halo = 0;
    for (int x = 1; x <= ranks; ++x) {
        for (int y = 1; x * y <= ranks; ++y) {
            if (ranks % (x * y) != 0) continue;
            const RankGrid grid = {x, y, ranks / (x * y)};
            const Vec3 size = {box.a.x / grid[0], box.b.y / grid[1], box.c.z / grid[2]};
            if (std::min({size.x, size.y, size.z}) < thinnest_domain * cutoff) continue;
            const double halo = halo_volume(size, periodic_axes_of(grid), cutoff);
            if (best && halo >= smallest_halo * (1 - 1e-6)) continue;
            best = grid;
            smallest_halo = halo;
        }
    }
    return best;
}

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

double halo_volume(Vec3 size, int periodic_axes, double radius) {
    Vec3 padded = size;
    for (int axis = periodic_axes; axis < 3; ++axis) padded[axis] += 2 * radius;
    return (padded.x * padded.y * padded.z - size.x * size.y * size.z) / 2;
}

bool can_divide(const Box& box, double cutoff, int domains) {
    return best_grid(box, cutoff, domains).has_value();
}

RankGrid choose_rank_grid(const Box& box, double cutoff, int ranks, int set_aside) {
    const int domains = ranks - set_aside;
    if (const std::optional<RankGrid> grid = best_grid(box, cutoff, domains)) return *grid;
    constexpr int suggestions = 6;
    std::string fitting;
    for (int count = domains + 2, found = 0; count >= 1 && found < suggestions; --count) {
        if (!can_divide(box, cutoff, count)) continue;
        fitting = std::to_string(count + set_aside) + (found++ > 0 ? ", " : "") + fitting;
    }
    const std::string besides =
        set_aside > 0 ? format(" (besides {} for the mesh)", set_aside) : "";
    throw InputError(format(
        "a box of {:.2f} x {:.2f} x {:.2f} nm cannot be divided among {} ranks{} into domains at "
        "least {:.2f} nm thick; these rank counts fit: {}",
        box.a.x, box.b.y, box.c.z, domains, besides, thinnest_domain * cutoff, fitting));
}

Decomposition::Decomposition(RankGrid grid) : grid_(grid), regions_(grid[0] * grid[1] * grid[2]) {
    for (int rank = 0; rank < domains(); ++rank) {
        regions_[rank].periodic_axes = periodic_axes_of(grid);
        for (int axis = 0; axis < 3; ++axis) {
            regions_[rank].lower[axis] = (place_of(rank)[axis] + 0.0) / grid[axis];
            regions_[rank].upper[axis] = (place_of(rank)[axis] + 1.0) / grid[axis];
        }
    }
}

int Decomposition::stride_along(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? grid_[0] : grid_[0] * grid_[1];
}

RankGrid Decomposition::place_of(int rank) const {
    return {rank % grid_[0], rank / stride_along(1) % grid_[1], rank / stride_along(2)};
}

int Decomposition::owner_of(const Box& box, Vec3 position) const {
    const Vec3 inside = box.wrapped(position), edges = box.diagonal();
    int rank = 0;
    for (int axis = 2; axis >= 0; --axis) {
        for (int part = 1;
             part < grid_[axis] && inside[axis] >= regions_[rank].upper[axis] * edges[axis];
             ++part) {
            rank += stride_along(axis);
        }
    }
    return rank;
}

void Decomposition::balance(std::span<const double> loads) {
    for (int axis = 0; axis < 3; ++axis) {
        for (int first = 0; first < domains(); first += stride_along(axis) * grid_[axis])
            balance_along(axis, first, loads);
    }
}

void Decomposition::balance_along(int axis, int first_rank, std::span<const double> loads) {
    const int parts = grid_[axis], stride = stride_along(axis);
    std::vector<double> old = {0}, load_below = {0};
    for (int part = 0; part < parts; ++part) {
        const std::span<const double> own = loads.subspan(first_rank + part * stride, stride);
        old.push_back(regions_[first_rank + part * stride].upper[axis]);
        load_below.push_back(std::accumulate(own.begin(), own.end(), load_below.back()));
    }
    if (!(load_below.back() > 0)) return;

    const auto density_of = [&](int part) {
        return (load_below[part + 1] - load_below[part]) / (old[part + 1] - old[part]);
    };
    const double thinnest = smallest_share / parts;
    std::vector<double> boundaries = old;
    for (int boundary = 1; boundary < parts; ++boundary) {
        const double wanted = load_below.back() * boundary / parts;
        const auto above = std::ranges::upper_bound(load_below, wanted) - load_below.begin();
        const double even = std::lerp(
            old[above - 1], old[above],
            (wanted - load_below[above - 1]) / (load_below[above] - load_below[above - 1]));
        // A domain that is mostly empty has all its load at one end, as dense as its neighbour's.
        const double densest = std::max(density_of(boundary - 1), density_of(boundary));
        const double reach = densest > 0 ? std::abs(wanted - load_below[boundary]) / densest : 1;
        const double move = balance_step * std::clamp(even - old[boundary], -reach, reach);
        boundaries[boundary] =
            std::min(std::max(old[boundary] + move, boundaries[boundary - 1] + thinnest),
                     1 - (parts - boundary) * thinnest);
    }
    set_boundaries(axis, first_rank, boundaries);
}

void Decomposition::set_boundaries(int axis, int first_rank,
                                   const std::vector<double>& boundaries) {
    for (int rank = first_rank; rank < first_rank + stride_along(axis) * grid_[axis]; ++rank) {
        regions_[rank].lower[axis] = boundaries[place_of(rank)[axis]];
        regions_[rank].upper[axis] = boundaries[place_of(rank)[axis] + 1];
    }
}

void Decomposition::fit_to(const Box& box, std::span<const Vec3> positions) {
    constexpr int rounds = 40, sample_size = 30000;
    const int stride = std::max(1, size_of(positions) / sample_size);
    for (int round = 0; round < rounds; ++round) {
        std::vector<double> counts(domains());
        for (int atom = 0; atom < size_of(positions); atom += stride)
            ++counts[owner_of(box, positions[atom])];
        balance(counts);
    }
}

double imbalance_of(std::span<const double> loads) {
    const double mean = mean_of(loads);
    return mean > 0 ? std::ranges::max(loads) / mean - 1 : 0;
}

std::vector<double> pooled_by_card(std::span<const double> loads,
                                   std::span<const std::size_t> cards) {
    std::map<std::size_t, std::vector<double>> on_card;
    for (std::size_t rank = 0; rank < loads.size(); ++rank)
        on_card[cards[rank]].push_back(loads[rank]);
    std::vector<double> pooled;
    for (std::size_t rank = 0; rank < loads.size(); ++rank)
        pooled.push_back(cards[rank] == 0 ? loads[rank] : mean_of(on_card[cards[rank]]));
    return pooled;
}

}  // namespace tessera::domain
