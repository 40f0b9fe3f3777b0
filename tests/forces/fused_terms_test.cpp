#include "forces/fused_terms.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "testing/decks.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

TEST(FusedTerms, HoldEachTermOfAProteinOnceAndSaveAtomicAdditions) {
    SKIP_WITHOUT_SHARED_FOLDER();
    const deck::Deck deck = load_input(shared_folder() / "bench/dhfr");
    const std::vector<PreparedTerm> terms =
        prepare_chain_terms(deck.system.molecule_types.front().terms, deck.system, deck.settings);

    std::vector<int> uses(terms.size());
    int additions = 0, additions_apart = 0;
    for (const forces::FusedTerm& fused :
         fuse_terms(terms, forces::choose_attached_kinds(deck.system))) {
        additions += fused.atom_count;
        for (const PreparedTerm* term : {fused.main, fused.angle, fused.bond, fused.pair}) {
            if (!term) continue;
            ++uses[term - terms.data()];
            additions_apart += shape_of(term->kind).atoms;
        }
    }
    EXPECT_EQ(std::ranges::count(uses, 1), std::ssize(terms));
    EXPECT_LT(additions, 0.6 * additions_apart);
}

}  // namespace
}  // namespace tessera::testing
