#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"

namespace tessera {

inline constexpr EnergyTerm bias_energy_term = "PLUMED Bias";

/// A potential that the host computes from some of the atoms, and that may remember the steps it
/// has seen. A simulation shows it each step once, and keeps to its response if it computes that
/// step's forces again. Every rank makes every call.
class Bias {
public:
    struct Request {
        std::vector<int> atoms;
        bool needs_potential = false;
    };

    struct Response {
        std::vector<int> atoms;  // those that feel a force
        std::vector<Vec3> forces;
        double energy = 0;
        Matrix3 virial{};  // with what `scale` adds
        double scale = 1;  // of all other forces, for a bias on their energy
    };

    enum class Use { new_run, resumed_run, rerun };

    virtual ~Bias() = default;

    /// Before the simulation is made. `saved` is of the state that it starts from.
    virtual void start(const System& system, const Settings& settings, Use use,
                       const ForceStates& saved) = 0;

    virtual bool has_seen(std::int64_t step) const = 0;

    /// In a minimisation or a rerun, new positions are a new step whatever their number.
    virtual void note_new_positions() = 0;

    /// What it must be shown of a step that it has not seen. The steps before it are final.
    virtual const Request& request(std::int64_t step) = 0;

    /// Answers the last request. `unbiased` is null unless that asked for it.
    virtual void see(const Box& box, std::span<const Vec3> positions,
                     const Potential* unbiased) = 0;

    /// To the last step that it saw.
    virtual const Response& response() const = 0;

    /// Brings its files up to the last step that it saw, and notes them for a checkpoint.
    virtual void save(ForceStates& states) = 0;

    virtual bool wants_to_stop() const = 0;
};

}  // namespace tessera
