// libFuzzer targets. READER names the function that a build calls.
#include "deck/checks.h"
#include "deck/coordinates.h"
#include "deck/groups.h"
#include "deck/minimd.h"
#include "deck/run_settings.h"
#include "deck/topology.h"
#include "deck/tpr/reader.h"

namespace tessera::deck::fuzz {

void mdp(const TextFile& file, Problems& problems) {
    const Mdp options(file, {}, problems);
    const Settings settings = read_settings(options);
    report(validate({}, settings, {}), options, {});
    choose_grid(options, Box::rectangular(3, 4, 5), settings.mesh.order);
}

void top(const TextFile& file, Problems& problems) {
    if (file.text.find('/') != std::string::npos) return;  // includes stay in the working folder
    const std::size_t variant = file.text.size();
    read_topology(file, {{}, static_cast<ConstrainedBonds>(variant % 3), variant % 2 ? 1.0 : 3.0},
                  problems);
}

void gro(const TextFile& file, Problems& problems) {
    read_gro(file, problems);
    read_g96(file, problems);
}

void pdb(const TextFile& file, Problems& problems) {
    read_pdb(file, problems);
}

void ndx(const TextFile& file, Problems& problems) {
    read_index(file, problems);
}

void tpr(const TextFile& file, Problems&) {
    deck::tpr::read_deck(file.text, {.run_input = "input"});
}

void minimd(const TextFile& file, Problems& problems) {
    // A valid lattice of millions of atoms would count as running out of memory.
    for (const std::string_view word : split(file.text)) {
        const std::int64_t number = to_integer(word).value_or(0);
        if (number > 20 && number < 100'000'000) return;
    }
    read_minimd(file, problems);
}

}  // namespace tessera::deck::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace tessera::deck;
    Problems problems;
    fuzz::READER({problems.place_of("input"), std::string(bytes, bytes + size)}, problems);
    return 0;
}
