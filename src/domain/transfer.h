#pragma once

#include <memory>
#include <span>
#include <vector>

#include "domain/domain.h"

// Moving atoms between the host and a domain.
namespace tessera::domain {

std::vector<AtomRecord> make_records(const System& system, const State& state);

/// Puts atoms into the first owned slots, in order, and makes the other slots padding.
void upload(const Domain& domain, std::span<const AtomRecord> records);

/// Uploads all atoms, the box and the step.
void upload(const Domain& domain, const System& system, const State& state);

/// Gives the atoms of a domain that owns them all other positions, and other velocities or none.
/// They keep their slots, so nothing else crosses to the device.
class AtomLoader {
public:
    AtomLoader(const Domain& domain, bool with_velocities);

    bool has_velocities() const { return with_velocities_; }

    /// Does not wait for the device, which must have finished the previous load.
    void load(const System& system, const State& state) const;

private:
    bool with_velocities_;
    gpu::PinnedBuffer<float> staging_;
    std::unique_ptr<gpu::Executable> transfer_;
};

/// This rank's owned atoms.
std::vector<AtomRecord> download(const Domain& domain);

/// Turns values by owned slot into values by atom, on the first rank.
std::vector<Vec3> collect(const Domain& domain, std::span<const float4> values,
                          std::span<const AtomInfo> atom_info);
std::vector<Vec3> collect(const Domain& domain, const gpu::Buffer<float4>& values);

/// The forces by atom, on the first rank. They are cleared on the device.
std::vector<Vec3> collect_forces(const Domain& domain);

}  // namespace tessera::domain
