#include "model/energy_terms.h"

#include <numeric>

namespace tessera {

std::string_view name_of(EnergyTerm term) {
    static constexpr std::array<std::string_view, energy_term_count> names = {
        "Bond",           "G96Bond",        "Morse",          "Cubic Bonds",  "Connect Bonds",
        "Harmonic Pot.",  "FENE Bonds",     "Restraint Pot.", "Angle",        "G96Angle",
        "Restr. Angles",  "Lin. Angle",     "Bond-Cross",     "BA-Cross",     "U-B",
        "Quartic Angles", "Proper Dih.",    "Ryckaert-Bell.", "Restr. Dih.",  "CBT Dih.",
        "Fourier Dih.",   "Improper Dih.",  "Per. Imp. Dih.", "CMAP Dih.",    "LJ-14",
        "Coulomb-14",     "LJ (SR)",        "Disper. corr.",  "Coulomb (SR)", "Coul. recip.",
        "LJ recip.",      "Position Rest.", "Flat-b. P-R.",   "Dih. Rest."};
    return names[static_cast<int>(term)];
}

double Energies::potential() const {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace tessera
