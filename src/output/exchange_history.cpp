#include "output/exchange_history.h"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr std::string_view round_label = "Replica exchange at step ", swaps_label = "Repl ex ",
                           probabilities_label = "Repl pr ", sources_label = "Accepted Exchanges:";
constexpr std::size_t column_width = 5;

/// The end of the ladder that a walker touched last. The top counts only after the bottom.
constexpr double neither_end = 0, bottom_end = 1, top_end = 2;

/// Such as "  .25" or "  1.0".
std::string share_column(double share) {
    const std::string digits = format("{:.2f}", share);
    return digits.front() == '1' ? "  1.0" : "  " + digits.substr(1);
}

/// The replicas' numbers, with an x between those that have swapped.
std::string ladder_line(std::string_view label, const std::vector<int>& sources) {
    std::string line = format("{} 0", label);
    for (int replica = 1; replica < size_of(sources); ++replica)
        line += format(" {} {:2}", sources[replica] == replica - 1 ? 'x' : ' ', replica);
    return line + '\n';
}

std::vector<int> numbers_below(int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::vector<int> sources_in_ladder(const std::string& line) {
    std::vector<int> sources;
    std::istringstream words(line);
    bool swaps = false;
    for (std::string word; words >> word; swaps = word == "x") {
        if (word == "x") continue;
        sources.push_back(size_of(sources));
        if (swaps && sources.size() > 1) std::swap(sources.back(), sources[sources.size() - 2]);
    }
    return sources;
}

void read_trials(const std::string& columns, ExchangeRound& round) {
    round.trials.assign(std::max(size_of(round.sources) - 1, 0), {});
    for (std::size_t lower = 0; lower < round.trials.size(); ++lower) {
        std::istringstream column(
            columns.substr(std::min(columns.size(), lower * column_width), column_width));
        if (double probability = 0; column >> probability) round.trials[lower] = {probability};
    }
}

}  // namespace

std::string exchange_lines(const ExchangeRound& round, int replica) {
    std::string text = format("{}{} time {:.5f}\n", round_label, round.step, round.time);
    if (round.trials.empty()) {
        text += format("\n{}   ", sources_label);
        for (const int source : round.sources) text += format("{} ", source);
        return text + "\n\n";
    }
    std::string probabilities(probabilities_label);
    for (int lower = 0; lower < size_of(round.trials); ++lower) {
        const std::optional<NeighbourTrial>& trial = round.trials[lower];
        probabilities += trial ? share_column(trial->probability) : std::string(column_width, ' ');
        if (!trial || (replica != lower && replica != lower + 1)) continue;
        const auto& [energy, work] = trial->cost;
        text += format("Repl {} <-> {}  dE_term = {:10.3e} (kT)\n", lower, lower + 1, energy);
        if (work) text += format("  dpV = {:10.3e}  d = {:10.3e}\n", *work, energy + *work);
    }
    return text + ladder_line(swaps_label, round.sources) + probabilities + "\n\n";
}

std::vector<ExchangeRound> read_exchanges(const std::filesystem::path& log) {
    std::vector<ExchangeRound> rounds;
    std::ifstream lines(log);
    for (std::string line, word; std::getline(lines, line);) {
        if (line.starts_with(round_label)) {
            ExchangeRound& round = rounds.emplace_back();
            std::istringstream(line.substr(round_label.size())) >> round.step >> word >> round.time;
        } else if (rounds.empty()) {
            continue;
        } else if (line.starts_with(swaps_label)) {
            rounds.back().sources = sources_in_ladder(line.substr(swaps_label.size()));
        } else if (line.starts_with(probabilities_label)) {
            read_trials(line.substr(probabilities_label.size()), rounds.back());
        } else if (line.starts_with(sources_label)) {
            std::istringstream numbers(line.substr(sources_label.size()));
            for (int source = 0; numbers >> source;) rounds.back().sources.push_back(source);
        }
    }
    const std::vector<int> all = numbers_below(rounds.empty() ? 0 : size_of(rounds[0].sources));
    std::erase_if(rounds, [&](const ExchangeRound& round) {
        return all.size() < 2 || round.trials.size() >= all.size() ||
               !std::ranges::is_permutation(round.sources, all);
    });
    return rounds;
}

ExchangeHistory::ExchangeHistory(int replicas)
    : replicas_(replicas),
      rounds_(1),
      attempts_(replicas - 1),
      probabilities_(replicas - 1),
      swaps_(replicas - 1),
      moves_(static_cast<std::size_t>(replicas) * replicas),
      places_(replicas),
      last_end_(replicas, neither_end),
      trips_(replicas) {
    std::iota(places_.begin(), places_.end(), 0);
    last_end_.front() = bottom_end;
}

void ExchangeHistory::add(const ExchangeRound& round) {
    ++rounds_.front();
    for (int lower = 0; lower < size_of(round.trials); ++lower) {
        const std::optional<NeighbourTrial>& trial = round.trials[lower];
        if (!trial) continue;
        ++attempts_[lower];
        probabilities_[lower] += trial->probability;
        if (round.sources[lower] == lower + 1) ++swaps_[lower];
    }
    std::vector<int> destinations(replicas_);
    for (int replica = 0; replica < replicas_; ++replica) {
        destinations[round.sources[replica]] = replica;
        ++moves_[replica * replicas_ + round.sources[replica]];
    }
    for (int walker = 0; walker < replicas_; ++walker) {
        const int place = destinations[replica_of(walker)];
        places_[walker] = place;
        double& end = last_end_[walker];
        if (place == 0 && end == top_end) ++trips_[walker];
        if (place == 0) end = bottom_end;
        if (place == replicas_ - 1 && end == bottom_end) end = top_end;
    }
}

double ExchangeHistory::share_of_moves(int first, int second) const {
    return (moves_[first * replicas_ + second] + moves_[second * replicas_ + first]) /
           (2 * std::max(rounds_.front(), 1.0));
}

double ExchangeHistory::acceptance(int lower) const {
    return attempts_[lower] > 0 ? swaps_[lower] / attempts_[lower]
                                : share_of_moves(lower, lower + 1);
}

std::string ExchangeHistory::neighbour_lines() const {
    const double odd = attempts_.front();
    std::string text = format("Repl  {:.0f} attempts, {:.0f} odd, {:.0f} even\n", rounds_.front(),
                              odd, rounds_.front() - odd);
    const auto add = [&](const char* title, auto column_of) {
        constexpr std::string_view blank_label = "Repl    ";
        text += format("Repl  {}:\n{}{}", title, ladder_line(blank_label, numbers_below(replicas_)),
                       blank_label);
        for (int lower = 0; lower + 1 < replicas_; ++lower) text += column_of(lower);
        text += '\n';
    };
    add("average probabilities", [&](int lower) {
        return share_column(probabilities_[lower] / std::max(attempts_[lower], 1.0));
    });
    add("number of exchanges", [&](int lower) { return format(" {:4.0f}", swaps_[lower]); });
    add("average number of exchanges", [&](int lower) { return share_column(acceptance(lower)); });
    return text;
}

std::string ExchangeHistory::statistics_lines() const {
    std::string text = "Replica exchange statistics\n";
    if (std::ranges::max(attempts_) > 0) text += neighbour_lines();
    text += format("\nRepl{:{}}Empirical Transition Matrix\nRepl", "", 4 * replicas_);
    for (int column = 1; column <= replicas_; ++column) text += format("{:8}", column);
    for (int row = 0; row < replicas_; ++row) {
        text += "\nRepl";
        for (int column = 0; column < replicas_; ++column)
            text += format("{:8.4f}", share_of_moves(row, column));
        text += format("{:3}", row);
    }
    text += "\n\nRepl  round trips of each walker:\nRepl   ";
    for (int walker = 0; walker < replicas_; ++walker) text += format(" {:4}", round_trips(walker));
    return text + "\n\n";
}

std::string ExchangeHistory::summary() const {
    std::string text = "Acceptance between neighbours:";
    for (int lower = 0; lower + 1 < replicas_; ++lower)
        text += format(" {:.2f}", acceptance(lower));
    return text + format("\nRound trips: {:.0f} in {:.0f} attempts\n",
                         std::accumulate(trips_.begin(), trips_.end(), 0.0), rounds_.front());
}

std::vector<double> ExchangeHistory::numbers() const {
    std::vector<double> all;
    for (const Row* row : rows_of(*this)) all.insert(all.end(), row->begin(), row->end());
    return all;
}

void ExchangeHistory::restore(std::span<const double> stored) {
    if (stored.size() != numbers().size()) return;
    for (Row* row : rows_of(*this)) {
        std::ranges::copy(stored.first(row->size()), row->begin());
        stored = stored.subspan(row->size());
    }
}

}  // namespace tessera::output
