#pragma once

#include <memory>

#include "model/settings.h"
#include "model/system.h"
#include "reference/force.h"

namespace tessera::reference {

/// The pairs with a perturbed atom, and the terms of model/perturbed_terms.h.
std::shared_ptr<Force> make_perturbed_force(const System& system, const Settings& settings);

/// (1 - lambda) times one force plus lambda times another, which has the same terms.
std::shared_ptr<Force> mix_forces(std::shared_ptr<Force> in_a, std::shared_ptr<Force> in_b,
                                  LambdaPart part, const FreeEnergySettings& settings);

}  // namespace tessera::reference
