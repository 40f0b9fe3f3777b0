#pragma once

#include <gtest/gtest.h>

#include "testing/decks.h"

namespace tessera::deck {

inline const std::string piston = "ref-p = 1\ncompressibility = 4.5e-5\n";

/// One molecule of `count` atoms named A in a box of 4 nm, with these directives around it.
inline testing::DeckTexts small_deck(const std::string& force_field = "",
                                     const std::string& molecule = "", int count = 4) {
    std::string atoms;
    for (int atom = 1; atom <= count; ++atom) {
        atoms += std::to_string(atom) + (atom % 2 == 1 ? " P" : " Q") + " 1 RES A 1\n";
    }
    return {
        "",
        "[ defaults ]\n1 2 yes 0.5 0.8\n[ atomtypes ]\nP 12 0.5 A 0.3 0.4\nQ 16 -0.5 A 0.5 0.9\n" +
            force_field + "[ moleculetype ]\nM 2\n[ atoms ]\n" + atoms + molecule +
            "[ system ]\nSample\n[ molecules ]\nM 1\n",
        testing::gro_text(std::vector<Vec3>(count), Box::rectangular(4, 4, 4))};
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    EXPECT_NE(text.find(from), std::string::npos) << from;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

inline ::testing::AssertionResult reports(const Deck& deck, const std::string& part) {
    const std::string problems = testing::problems_of(deck);
    return ::testing::AssertionResult(problems.find(part) != std::string::npos)
           << "looked for \"" << part << "\" in:\n"
           << problems;
}

}  // namespace tessera::deck
