#pragma once

#include <optional>
#include <vector>

#include "model/finding.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

// Frozen atoms, accelerations and a deforming box, as every backend must understand them.
namespace tessera {

/// The part of a velocity, force or displacement that an atom's frozen axes allow.
Vec3 free_part_of(const System& system, int atom, Vec3 vector);

/// One for each of System::acceleration_groups. Where motion is removed, the centre of mass is not
/// accelerated, as grompp has it.
std::vector<Vec3> group_accelerations(const System& system, const Settings& settings);

/// The velocity of a point that keeps its place in a deforming box. It is linear, so it also gives
/// the difference across a separation, and between two periodic images.
Vec3 flow_at(const DrivingSettings& driving, const Box& box, Vec3 position);

/// A State's velocities include the flow at its positions. Without the flow, they are the same for
/// every periodic image. Both do nothing if there is no flow.
void add_flow(const System& system, const Settings& settings, State& state);
void remove_flow(const System& system, const Settings& settings, State& state);

/// A bound on the share of their distance by which the deformation brings two points nearer in one
/// step, in any box with these edges.
double closing_per_step(const Settings& settings, Vec3 edges);

/// Whether a barostat leaves frozen coordinates behind. As in GROMACS, Parrinello-Rahman does not.
bool barostat_skips_frozen(const System& system, const Settings& settings);

void validate_driving(const System& system, const Settings& settings, const std::optional<Box>& box,
                      Findings& found);

}  // namespace tessera
