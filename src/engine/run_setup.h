#pragma once

#include <string>

#include "domain/decomposition.h"
#include "engine/options.h"
#include "mpi/communicator.h"
#include "search/list_conditions.h"
#include "search/pair_list.h"

namespace tessera::engine {

/// What is decided for a run on devices before its stages are built, alike on every rank.
struct RunSetup {
    RunSetup(const System& of, const Settings& deck, const State& state,
             const SimulationOptions& options, const mpi::Communicator& among,
             const gpu::DeviceInfo& device);

    /// Chooses the lists anew, as for a run that starts from this state. Returns false if the
    /// present stages can stay.
    bool choose_lists(const State& state);

    /// A compact mesh follows the conditions' box, and the stages must then be built anew.
    void choose_lists_for(const ListConditions& now);
    void fit_compact_mesh_to(const Box& box);

    /// Whether the lists are chosen anew as the system changes.
    bool follows_system() const {
        return !is_unbuffered && settings.pair_list.drift_tolerance >= 0;
    }

    bool has_several_ranks() const { return ranks.size() > 1; }
    int domains() const { return ranks.size() - mesh_ranks; }

    const System& system;
    Settings settings;  // the deck's, but for the mesh
    mpi::Communicator ranks;
    std::shared_ptr<mpi::Transport> transport;  // only for several ranks
    bool deterministic;
    bool is_untuned;
    bool keeps_conditions;
    bool is_unbuffered;  // no step will be taken
    bool box_may_be_skewed;
    std::vector<domain::MakeForce> extra_forces;
    std::shared_ptr<Bias> bias;
    search::Tuning tuning;
    search::ListCosts costs;
    ListConditions conditions;
    search::ListSchedule schedule;

    MeshSettings mesh_of_deck;
    Box box_of_mesh;
    int mesh_ranks = 0;  // the last ranks, which transform the mesh and have no atoms
    std::string mesh_reason;
    domain::RankGrid rank_grid{};
};

/// What a rank has allocated, or needs.
struct Capacities {
    int owned_slots = 0;
    int near_slots = 0;  // the halo, for pairs
    int link_slots = 0;  // and for listed terms, sites and constraints
    search::RowCapacity rows, halo_rows;
};

/// The cells in which a rank sorts its own atoms, and its halo.
CellGrid owned_grid(const RunSetup& setup, const domain::Decomposition& decomposition);
CellGrid halo_grid(const RunSetup& setup, const domain::Decomposition& decomposition);

/// `atoms` is the number that the rank starts with.
Capacities expected_capacities(const RunSetup& setup, const domain::Decomposition& decomposition,
                               int atoms);

}  // namespace tessera::engine
