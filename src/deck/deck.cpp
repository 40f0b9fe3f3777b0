#include "deck/deck.h"

#include <algorithm>

#include "support/format.h"

namespace tessera::deck {

std::string to_string(const Problem& problem) {
    constexpr std::array names = {"note", "warning", "error"};
    std::string place = problem.file;
    if (problem.line > 0) place += format(":{}", problem.line);
    if (!place.empty()) place += ": ";
    return format("{}{}: {}", place, names[static_cast<int>(problem.severity)], problem.message);
}

int Deck::count(Problem::Severity severity) const {
    return static_cast<int>(std::ranges::count(problems, severity, &Problem::severity));
}

Deck read(const Sources& sources) {
    return {.problems = {{.file = sources.deck, .message = "decks cannot be read yet"}}};
}

}  // namespace tessera::deck
