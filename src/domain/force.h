#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "domain/bonded_reach.h"
#include "domain/domain.h"
#include "mpi/transport.h"

namespace tessera::domain {

/// A contribution to the forces, which a step holds a list of. Its constructor takes the Domain,
/// and there allocates its energy terms and declares its parameters. It is built anew, with the
/// domain, when a rank outgrows its slots. Every rank makes every call.
class Force {
public:
    virtual ~Force() = default;

    /// The atoms that must be on one rank, however far apart they are.
    virtual std::vector<LinkedAtoms> linked_atoms() const { return {}; }

    /// Renews whatever refers to slots.
    virtual void add_after_sort(gpu::Plan&) const {}

    // The force phase of a step. `step_offset` counts from Status::step.

    /// Before any force: renews what follows the step's number and is read by others.
    virtual void add_parameters(gpu::Plan&, int /*step_offset*/) const {}

    /// Begins a chain of launches or messages on the owned atoms. What it sends travels with the
    /// halo.
    virtual void add_start(gpu::Plan&, const StepWorkload&, int /*step_offset*/) const {}

    /// Adds to the forces of owned and halo slots. It may run beside add_start() and add_finish().
    virtual void add_forces(gpu::Plan&, const StepWorkload&, int /*step_offset*/) const {}

    /// Ends what add_start() began, and adds to the forces of owned slots.
    virtual void add_finish(gpu::Plan&, const StepWorkload&, int /*step_offset*/) const {}

    /// After the update has moved the atoms, and before they are measured: for a constraint, which
    /// corrects owned positions and velocities, and adds its virial.
    virtual void add_after_drift(gpu::Plan&, const StepWorkload&, int /*step_offset*/) const {}

    /// The rounds of messages that add_finish() both sends and awaits. The step fills them with
    /// other work.
    virtual int message_rounds() const { return 0; }
    virtual mpi::Traffic traffic() const { return {}; }

    /// What it adds to Status::listed_terms after a sort, over all ranks, unless a halo lacks an
    /// atom.
    virtual std::int64_t listed_terms() const { return 0; }

    /// The host calls visit() exactly once for each step that is wanted, before that step's forces
    /// and when all earlier steps are final. The forces themselves may be computed again, after a
    /// list has overflowed or for a frame, and atoms may change slots before that.
    virtual bool wants_to_visit(std::int64_t /*step*/) const { return false; }
    virtual void visit(std::int64_t /*step*/) {}

    /// For checkpoints and for a new domain; the same on every rank. A new run restores from an
    /// empty set.
    virtual void save(ForceStates&) const {}
    virtual void restore(const ForceStates&) {}

    /// In place of restore(), for a force that looks at the positions of a new run. A state that
    /// has what save() wrote may have no atoms.
    virtual void start_from(const State& start) { restore(start.forces); }

    /// Adds what it found besides its sums, when the forces have just come with energies.
    virtual void add_readings(Potential&) const {}

    /// A force may leave rows in a ring on the device, by step. They are read once those steps are
    /// final, from `first` to before `end`, and before more than steps_on_record() have piled up.
    virtual std::int64_t steps_on_record() const {
        return std::numeric_limits<std::int64_t>::max();
    }
    virtual void read_rows(std::int64_t /*first*/, std::int64_t /*end*/,
                           std::vector<PullRow>&) const {}
};

using MakeForce = std::function<std::unique_ptr<Force>(Domain&)>;

/// WITH_VIRIAL and WITH_ENERGIES, which are all that a force's kernels know of a step.
using ForceKernels = std::pair<bool, bool>;

inline ForceKernels force_kernels_of(const StepWorkload& workload) {
    return {workload.virial, workload.energies};
}

/// A force's program, compiled on first use for each of the ForceKernels.
class ForceProgram {
public:
    /// Adds the force's own constants to those of the domain and the workload, and compiles.
    using Compile =
        std::function<std::shared_ptr<gpu::Program>(gpu::Constants, const StepWorkload&)>;

    ForceProgram() = default;
    ForceProgram(const Domain& domain, Compile compile);

    gpu::Program& operator()(const StepWorkload& workload) const;

private:
    gpu::Constants constants_;
    Compile compile_;
    mutable std::map<ForceKernels, std::shared_ptr<gpu::Program>> programs_;
};

}  // namespace tessera::domain
