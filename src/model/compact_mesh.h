#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/settings.h"
#include "model/system.h"

// A mesh with far fewer points than the deck's, and no larger an error in the forces.
namespace tessera {

/// The coarsest mesh with prolate splitting and one of these windows that is as accurate as the
/// deck's in this box, if there is one with fewer points. A bandwidth of zero is the B-spline.
/// With a barostat it holds for edges that are up to `compact_mesh_stretch` times as long.
std::optional<MeshSettings> coarsest_mesh(const System& system, const Settings& deck,
                                          const Box& box, int order,
                                          const std::vector<double>& window_bandwidths);

inline constexpr double compact_mesh_stretch = 1.05;

enum class CompactWindow {
    narrow,  // a B-spline of order 4: half the deck's points, at its cost for an atom
    wide     // a prolate function of order 5, or else of 6: a tenth of the points
};

/// Empty if there is none, or an obstacle.
std::optional<MeshSettings> compact_mesh(const System& system, const Settings& deck, const Box& box,
                                         CompactWindow window = CompactWindow::wide);

/// Throws InputError, with the reason, if there is none.
MeshSettings required_compact_mesh(const System& system, const Settings& deck, const Box& box);

/// What a deck has that only its own mesh can serve; empty if nothing.
std::string obstacle_to_compact_mesh(const Settings& deck);

}  // namespace tessera
