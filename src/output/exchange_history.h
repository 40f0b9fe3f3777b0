#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Replica exchange as the log tells it, in GROMACS's lines. A replica is a thermodynamic state with
// its files, and a walker is a configuration, numbered by the replica that it began in.
namespace tessera::output {

/// What a swap adds to the exponent of the Boltzmann factor, in kT.
struct ExchangeCost {
    double energy = 0;
    std::optional<double> work;  // against the barostats
};

struct NeighbourTrial {
    double probability = 0;
    ExchangeCost cost;
};

/// The attempts at one step.
struct ExchangeRound {
    std::int64_t step = 0;
    double time = 0;
    std::vector<int> sources;  // by replica: the one whose configuration it takes

    /// By the lower of two neighbours. Empty if pairs were drawn at random.
    std::vector<std::optional<NeighbourTrial>> trials;
};

/// A round, as one replica's log has it.
std::string exchange_lines(const ExchangeRound& round, int replica);

/// The rounds in a log, without their costs. It passes over what it cannot read.
std::vector<ExchangeRound> read_exchanges(const std::filesystem::path& log);

class ExchangeHistory {
public:
    explicit ExchangeHistory(int replicas);

    void add(const ExchangeRound& round);

    /// The share of the attempts between a replica and the next that succeeded. Where pairs were
    /// drawn at random, the share of the rounds in which a walker got from one to the other.
    double acceptance(int lower) const;

    int replica_of(int walker) const { return static_cast<int>(places_[walker]); }

    /// From the first replica to the last, and back.
    std::int64_t round_trips(int walker) const { return static_cast<std::int64_t>(trips_[walker]); }

    /// For the end of a log, and for the terminal.
    std::string statistics_lines() const;
    std::string summary() const;

    /// For a checkpoint. The numbers of an ensemble of another size are left aside.
    std::vector<double> numbers() const;
    void restore(std::span<const double> stored);

private:
    using Row = std::vector<double>;

    template <class History>
    static auto rows_of(History& history) {
        return std::array{&history.rounds_,   &history.attempts_, &history.probabilities_,
                          &history.swaps_,    &history.moves_,    &history.places_,
                          &history.last_end_, &history.trips_};
    }

    double share_of_moves(int first, int second) const;
    std::string neighbour_lines() const;

    int replicas_;
    Row rounds_;                            // one number
    Row attempts_, probabilities_, swaps_;  // sums, by the lower of two neighbours
    Row moves_;                             // by replica, and then by its source
    Row places_, last_end_, trips_;         // by walker
};

}  // namespace tessera::output
