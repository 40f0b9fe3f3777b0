#include "model/aliasing.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/arithmetic.h"

namespace tessera {
namespace {

using std::numbers::pi;

constexpr int wave_samples = 48, directions = 24, angle_samples = 40, aliases = 4;
constexpr double angle_step = 2 * pi / (2 * angle_samples + 1);

// How strong the waves of charge are, by their wave number in 1/nm. Both curves are fitted to the
// measured errors of water, proteins, an ionic liquid and silica, on the safe side.

/// The long waves that a mesh carries are screened.
double strength_of_long_wave(double wave_number) {
    return 0.02 + square(wave_number / 20);
}

/// The short ones that it mistakes for those are not. Water's rise steeply to a peak near 28/nm.
double strength_of_short_wave(double squared_wave_number, double water_share) {
    const double x = squared_wave_number / square(24.0);
    const double of_liquid = std::min(x * x * x, 1 + 2 / (x * x));
    const double of_random_molecules = std::min(0.3 * x, 1.0);
    return 9 * std::lerp(1.0, std::max(of_liquid, of_random_molecules), water_share);
}

}  // namespace

double share_of_water(const System& system) {
    constexpr int most_sites = 5;
    double in_water = 0, in_all = 0;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        double squares = 0;
        for (const Atom& atom : type.atoms) squares += block.count * square(atom.charge);
        in_all += squares;
        if (size_of(type.atoms) <= most_sites * size_of(type.settles)) in_water += squares;
    }
    return in_all > 0 ? in_water / in_all : 0;
}

AliasingEstimate::AliasingEstimate(const MeshWindow& window,
                                   const std::function<double(double)>& spectrum,
                                   double highest_wave_number, double water_share)
    : wave_step_(highest_wave_number / wave_samples), water_share_(water_share) {
    for (int sample = 0; sample < wave_samples; ++sample)
        powers_.push_back(square(spectrum((sample + 0.5) * wave_step_)));
    const std::vector<double> moduli = window.moduli(2 * angle_samples + 1);
    for (int sample = 0; sample <= angle_samples; ++sample)
        leaks_.push_back(leak_at(window, sample * angle_step, moduli[sample]));
}

double AliasingEstimate::operator()(double spacing, double skew) const {
    double sum = 0;
    for (int sample = 0; sample < wave_samples; ++sample) {
        const double wave_number = (sample + 0.5) * wave_step_, squared = square(wave_number);
        for (int direction = 0; direction < directions; ++direction) {
            const double angle = wave_number * spacing * (direction + 0.5) / directions;
            const Leak leak = leak_near(angle);
            const double nearest_alias =
                squared + 4 * pi * (pi * square(skew) - angle) / square(spacing);
            const double excess = (leak.offset * square(skew) + leak.cross) / square(spacing);
            const double in_spreading =
                leak.alias * strength_of_short_wave(nearest_alias, water_share_);
            const double in_gathering =
                (leak.bias + leak.alias + excess / squared) * strength_of_long_wave(wave_number);
            sum += powers_[sample] * (in_spreading + in_gathering);
        }
    }
    return sum * wave_step_;
}

AliasingEstimate::Leak AliasingEstimate::leak_at(const MeshWindow& window, double angle,
                                                 double modulus) {
    std::vector<double> angles = {angle};
    for (int alias = 1; alias <= aliases; ++alias)
        angles.insert(angles.end(), {angle + 2 * pi * alias, angle - 2 * pi * alias});
    const std::vector<double> amplitudes = window.transform(angles);
    const double gain = amplitudes[0] / modulus;
    Leak leak = {.bias = square(gain * amplitudes[0] - 1)};
    for (int alias = 1; alias < size_of(angles); ++alias) {
        const double power = square(gain * amplitudes[alias]);
        leak.alias += power;
        leak.offset += power * square(angles[alias] - angle);
        leak.cross += power * 2 * angle * (angles[alias] - angle);
    }
    return leak;
}

AliasingEstimate::Leak AliasingEstimate::leak_near(double angle) const {
    const double place = angle / angle_step;
    if (place >= angle_samples) return {.bias = 1};  // the grid cannot hold the wave
    const auto index = static_cast<std::size_t>(place);
    const Leak &below = leaks_[index], &above = leaks_[index + 1];
    const double beyond = place - std::floor(place);
    return {std::lerp(below.bias, above.bias, beyond), std::lerp(below.alias, above.alias, beyond),
            std::lerp(below.offset, above.offset, beyond),
            std::lerp(below.cross, above.cross, beyond)};
}

}  // namespace tessera
