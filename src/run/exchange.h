#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/exchange_history.h"
#include "run/configuration.h"
#include "run/exchange_rules.h"
#include "run/runs.h"

namespace tessera::run {

/// Replica exchange. Each run stays at its thermodynamic state, and configurations move between the
/// runs. All ranks make every call, and all draw the same decisions from the seed and the step.
class Exchange {
public:
    /// `record` is from the checkpoint that the ensemble resumes, if there is one.
    Exchange(ExchangeOptions options, Ladder ladder, const Replicas& replicas,
             const std::vector<ExchangeCandidate>& candidates, const std::vector<double>& record);

    /// Before the runs begin.
    void begin(Runs& runs);

    /// As in GROMACS, the exchange of a step comes when that step has been taken and written.
    bool is_due(std::int64_t step) const {
        return step - 1 > settings_.first_step && step < last_step_of(settings_) &&
               falls_on(step - 1, options_.interval);
    }
    std::int64_t next_after(std::int64_t step) const {
        return falls_on(step, options_.interval)
                   ? step + 1
                   : step - step % options_.interval + options_.interval + 1;
    }

    /// The exchange of `step`, with the runs at the next one: after its checkpoint, and before its
    /// frame. It gives up if a run fails.
    void attempt(Runs& runs, std::int64_t step);

    /// For the terminal.
    std::string summary() const { return history_.summary(); }

private:
    void measure(Runs& runs, const std::vector<int>& partners);
    void keep_state(int replica, Run& run);
    bool evaluate(Runs& runs, const std::vector<int>& sources);
    void share_energies();
    output::ExchangeRound decide(std::int64_t step) const;
    output::ExchangeCost cost_of(int first, int second, const std::vector<int>& sources) const;
    void move_configurations(Runs& runs, const std::vector<int>& sources);
    void annotate(Runs& runs) const;
    std::vector<int> partners_at(std::int64_t step) const;
    std::string heading() const;

    bool tries_neighbours() const { return options_.random_pairs < 2; }

    ExchangeOptions options_;
    Ladder ladder_;
    const Replicas& replicas_;
    const Settings& settings_;  // of a local replica
    int atoms_;
    output::ExchangeHistory history_;

    // By replica, for the present attempt. The first five are filled for local replicas alone.
    std::vector<std::optional<ThermalScale>> scales_;
    std::vector<std::optional<State>> states_;  // without atoms, once they have been fetched
    std::vector<Configuration> configurations_, received_;
    std::vector<std::vector<double>> readings_;  // see share_energies()
    std::vector<double> volumes_;
    std::vector<std::vector<double>> energies_;  // by Hamiltonian, and then by configuration
};

}  // namespace tessera::run
