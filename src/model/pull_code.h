#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/finding.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera {

/// In State::forces: x, y and z of each group's centre at the step before, if they are followed.
inline constexpr const char* followed_centres_name = "pull-centres";

/// The pull code's tables, and its evaluation in double precision. Group 0 is the origin, and each
/// cylinder has a group of its own after the deck's. A group that nothing uses is empty.
class PullCode {
public:
    struct Group {
        std::vector<int> atoms;
        std::vector<double> shares;  // of the weighted mass
        int reference_atom = 0;
        int cylinder = -1;  // the coordinate whose cylinder this is
        Vec3 cosine_axis;   // zero without cosine weighting

        // Only for a constraint's group: how far a unit impulse moves each atom, and the centre.
        // As in GROMACS, one atom that is frozen along a constraint holds its whole group.
        std::vector<double> mobilities;
        double inverse_mass = 0;
        double friction_loss = 0;  // the share of that move which a step of sd takes away
    };

    /// What the pull code keeps in State::forces.
    struct Memory {
        std::vector<double> starts;  // by coordinate
        std::vector<Vec3> followed;  // by group: its centre a step ago, if centres are followed

        void save(ForceStates& states) const;
    };

    struct Result {
        std::vector<PullReading> readings;
        double energy = 0, slope = 0;  // by the restraint lambda
        Matrix3 virial{};
        Memory next;
        int faulty_coordinate = 0;
        PullFault fault = PULL_IS_SOUND;
    };

    PullCode(const System& system, const Settings& settings);

    const std::vector<Group>& groups() const { return groups_; }

    /// Their `groups` are indices into groups().
    const std::vector<PullCoordinate>& coordinates() const { return pull_.coordinates; }

    /// The time of a minimiser stands still.
    double time_at(std::int64_t step) const {
        return time_at_step_zero_ + static_cast<double>(step) * time_step_;
    }
    double time_step() const { return time_step_; }

    /// What the state lacks is as at the start of a run.
    Memory memory_of(const State& state) const;

    /// Adds to `forces`, unless that is empty.
    Result evaluate(const State& state, std::span<Vec3> forces = {}) const;

    /// For each coordinate its value if it adds that to its reference, and else zero.
    std::vector<double> starts_at(const State& state) const;

    /// Where a constraint holds a coordinate, or a potential has its minimum.
    double reference_at(int coordinate, std::int64_t step, const Memory& memory) const;

    /// Whether the groups suit the coordinates that use them.
    Findings validate(const System& system, const Settings& settings) const;

    /// Whether a run can start from the state: groups and distances must fit the box.
    Findings validate(const State& state) const;

private:
    Vec3 origin_of(int group, const State& state, const Memory& memory) const;
    bool is_wide(int group, const State& state, const Memory& memory) const;

    PullSettings pull_;
    FreeEnergySettings free_energy_;
    std::vector<Group> groups_;
    double time_at_step_zero_, time_step_;
};

/// Makes the state one that a run starts from: it notes the values that `start = yes` adds.
void begin_pulling(const System& system, const Settings& settings, State& state);

/// A clause that tells a user what is wrong with a coordinate, which counts from zero.
std::string describe_pull_fault(int coordinate, PullFault fault);

}  // namespace tessera
