#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/box.h"
#include "model/settings.h"
#include "model/system.h"
#include "run/replicas.h"

// Which decks can exchange their configurations, and along what.
namespace tessera::run {

struct ExchangeOptions {
    int interval = 0;                   // steps; zero for no exchange
    int random_pairs = 0;               // tried each time; below two, neighbours are tried
    std::optional<std::uint64_t> seed;  // empty: that of the first replica
    bool of_hamiltonians = false;       // each replica evaluates the other's coordinates
};

struct ExchangeCandidate {
    const System* system = nullptr;
    const Settings* settings = nullptr;
    Box box;
    std::int64_t step = 0;  // that it starts or resumes from
};

/// One replica's thermodynamic state.
struct Rung {
    double temperature = 0;
    double pressure = 0;    // bar; zero without a barostat
    int lambda_state = -1;  // without a list of states
};

struct Ladder {
    std::vector<Rung> rungs;  // by replica
    bool has_barostat = false;
    bool evaluates_others = false;  // no foreign energy gives a replica's Hamiltonian

    template <class Value>
    bool varies(Value Rung::*member) const {
        for (const Rung& rung : rungs) {
            if (rung.*member != rungs.front().*member) return true;
        }
        return false;
    }
};

/// Throws InputError, with the differences, unless the decks can be exchanged. `candidates` is by
/// replica, and has the local ones. Every rank calls.
Ladder check_exchange(const ExchangeOptions& options, Replicas& replicas,
                      const std::vector<ExchangeCandidate>& candidates);

}  // namespace tessera::run
