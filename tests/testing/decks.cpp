#include "testing/decks.h"

#include <stdexcept>

#include "model/thermodynamics.h"
#include "support/format.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

deck::Deck without_errors(deck::Deck deck) {
    if (deck.count(deck::Problem::Severity::error) > 0) throw std::runtime_error(problems_of(deck));
    return deck;
}

}  // namespace

deck::Deck DeckTexts::read(const std::vector<std::string>& overrides) const {
    const ScratchFolder folder;
    folder.write("run.mdp", mdp);
    folder.write("topol.top", topology);
    folder.write("conf.gro", coordinates);
    for (const auto& [name, text] : other_files) {
        std::filesystem::create_directories((folder.path() / name).parent_path());
        folder.write(name, text);
    }
    deck::Deck deck = deck::read({.deck = folder.path(), .overrides = overrides});
    for (deck::Problem& problem : deck.problems) {
        problem.file = std::filesystem::path(problem.file).filename();
    }
    return deck;
}

deck::Deck DeckTexts::load(const std::vector<std::string>& overrides) const {
    return without_errors(read(overrides));
}

deck::Deck load_input(const std::string& name, const std::vector<std::string>& overrides) {
    return without_errors(
        deck::read({.deck = source_folder() / "inputs" / name, .overrides = overrides}));
}

deck::Deck load_moving(const std::string& name, const std::vector<std::string>& overrides) {
    deck::Deck deck = load_input(name, overrides);
    if (deck.settings.generate_velocities || deck.state.velocities.empty())
        generate_velocities(deck.system, 300, 1, deck.state);
    return deck;
}

std::string gro_text(const std::vector<Vec3>& positions, const Box& box) {
    std::string text = format("made by a test\n{}\n", positions.size());
    for (const auto& [x, y, z] : positions) {
        text += format("    1RES      A    1{:16.10f}{:16.10f}{:16.10f}\n", x, y, z);
    }
    return text + format("{} {} {} 0 0 {} 0 {} {}\n", box.a.x, box.b.y, box.c.z, box.b.x, box.c.x,
                         box.c.y);
}

std::string problems_of(const deck::Deck& deck) {
    std::string text;
    for (const deck::Problem& problem : deck.problems) text += to_string(problem) + "\n";
    return text;
}

}  // namespace tessera::testing
