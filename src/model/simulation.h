#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "model/energy_terms.h"
#include "model/free_energy.h"
#include "model/pull.h"
#include "model/state.h"

namespace tessera {

/// Non-bonded energies between two energy groups.
struct GroupPairEnergies {
    double coulomb_short_range = 0, lj_short_range = 0, coulomb_14 = 0, lj_14 = 0;
};

/// The potential at one configuration.
struct Potential {
    Energies energies;
    Matrix3 virial{};  // -1/2 sum of r (x) f, with the dispersion correction
    std::vector<GroupPairEnergies> group_pairs;  // (0,0), (0,1) ... (1,1) ...; empty for one group

    /// The sum of the squared relative errors in the lengths that SETTLE does not keep. Like the
    /// constraints' virial, only samples and minimisers have it.
    double constraint_errors = 0;

    std::vector<PullReading> pull;  // by coordinate; samples need not have it
    LambdaDependence by_lambda;     // only with free energy
};

/// The measurements of one step of dynamics.
struct Sample {
    std::int64_t step = 0;
    Box box;
    Potential potential;                // its virial includes the constraints'
    Matrix3 kinetic{};                  // 1/2 sum of m v (x) v, at the time of the positions
    std::vector<double> group_kinetic;  // for each thermostat group
    double bath_energy = 0;             // as in CouplingState

    // After the step's thermostat and before its barostat.
    std::vector<double> velocity_scaling;  // by group; empty if no thermostat acted in this step
    std::vector<double> chain_positions, chain_velocities;  // as in CouplingState
    Matrix3 box_velocity{};

    double cosine_amplitude = 0;  // nm/ps, of the flow that a cosine acceleration drives
};

/// The dynamics became unstable, or has left what the deck's cut-offs can compute.
class BlowUp : public std::runtime_error {
public:
    enum class Cause { not_finite, runaway_atom, constraint_failure, beyond_cutoff, no_potential };

    BlowUp(Cause what, std::int64_t at_step, std::vector<int> of_atoms, State before)
        : std::runtime_error("the simulation blew up at step " + std::to_string(at_step)),
          cause(what),
          step(at_step),
          atoms(std::move(of_atoms)),
          last_good(std::move(before)) {}

    /// An atom has gone where the potential has no value, as `fault` says.
    BlowUp(const std::string& fault, std::int64_t at_step, int atom, State before)
        : std::runtime_error("at step " + std::to_string(at_step) + " " + fault),
          cause(Cause::no_potential),
          step(at_step),
          atoms{atom},
          last_good(std::move(before)) {}

    /// The state is sound and whole, but no step can be taken from it.
    BlowUp(const std::string& obstacle, State reached)
        : std::runtime_error("at step " + std::to_string(reached.step) + " " + obstacle),
          cause(Cause::beyond_cutoff),
          step(reached.step),
          last_good(std::move(reached)) {}

    Cause cause;
    std::int64_t step;
    std::vector<int> atoms;
    State last_good;  // at most one pair-list lifetime before `step`
};

/// What a simulation says of itself in the log and the summary.
struct Description {
    std::string backend;
    std::string device;
    std::vector<std::pair<std::string, std::string>> choices;  // name and value
    std::vector<std::pair<std::string, double>> figures;       // measured so far, for scripts
    std::optional<std::array<int, 3>> compact_grid;            // if it replaces the deck's
};

struct PhaseTime {
    std::string name;
    double seconds = 0;
};

/// The potential around the present positions. Forces are those left after constraints, and a
/// product of two per-atom vectors is summed over all atoms.
struct ForceNorms {
    Potential potential;
    double largest_force = 0;
    int atom = 0;  // that has it
    double force_squared = 0;
    double force_along_displacement = 0;
    double force_along_earlier_force = 0;  // the force where the displacement began
    double displacement_length = 0;        // the furthest that it moved an atom
};

/// The per-atom work of a minimiser: it moves a simulation's positions in displacements, and keeps
/// the last displacement in place of the velocities. A displacement that breaks a constraint is
/// remembered but not taken, and returns false.
class MinimiserBackend {
public:
    virtual ~MinimiserBackend() = default;

    /// The relative rounding error of a position or an energy.
    virtual double resolution() const = 0;

    virtual ForceNorms evaluate() = 0;

    /// Right after evaluate(): moves on by force_weight * force + displacement_weight * the last
    /// displacement.
    virtual bool displace(double force_weight, double displacement_weight) = 0;

    /// Takes the last displacement back, and takes `factor` times it instead.
    virtual bool rescale_displacement(double factor) = 0;
};

/// A system in motion, on a device or on the reference backend. With several ranks every call is
/// collective, and per-atom results arrive on the first rank alone.
class Simulation {
public:
    virtual ~Simulation() = default;

    /// The potential at the present positions, with virtual sites rebuilt.
    virtual Potential potential() = 0;

    /// The forces at the present positions, from the code that ordinary steps use. Those on virtual
    /// sites have gone to their parents.
    virtual std::vector<Vec3> forces() = 0;

    /// Makes positions and velocities satisfy the constraints, as a run that is no continuation
    /// starts.
    virtual void constrain_start() = 0;

    /// Starts steps, measuring those that fall on the measure or log interval. A device goes on
    /// with them while the host does something else. Every other call waits for them first.
    virtual void submit(std::int64_t steps) = 0;

    /// Returns when the submitted steps are done. Like submit(), it may throw BlowUp.
    virtual void wait() {}

    void advance(std::int64_t steps) {
        submit(steps);
        wait();
    }

    /// Takes one step and measures it, whatever its number.
    virtual void advance_measured() = 0;

    /// The measurements since the last call, oldest first.
    virtual std::vector<Sample> take_samples() = 0;

    /// Likewise, for the steps that the pull files need.
    virtual std::vector<PullRow> take_pull_rows() { return {}; }

    virtual State state() = 0;

    /// state() for a trajectory, whose writer takes the work that a device need not wait for.
    virtual PendingState frame(bool /*needs_velocities*/) { return as_pending(state()); }

    virtual Box box() { return state().box; }

    /// Goes on as a new simulation would from this state, whose atoms the first rank alone needs.
    virtual void set_state(State state) = 0;

    /// Takes effect from the present step, with no new kernel or plan. Throws InputError for a name
    /// that nothing has declared.
    virtual void set_parameter(std::string_view name, double value) = 0;

    /// The terms that every Potential has, in the order of Energies::terms().
    virtual std::vector<std::string> energy_terms() const = 0;

    /// For a minimiser. It must not outlive the simulation.
    virtual std::unique_ptr<MinimiserBackend> minimiser_backend() {
        throw std::runtime_error("this backend cannot minimise");
    }

    /// The steps at which a restart from state() repeats this run exactly are the multiples of
    /// this.
    virtual int restart_interval() const = 0;

    /// A multiple of every restart interval that the simulation may yet have.
    virtual int common_restart_interval() const { return restart_interval(); }

    virtual Description describe() const = 0;
    virtual std::vector<PhaseTime> phase_times() = 0;
};

}  // namespace tessera
