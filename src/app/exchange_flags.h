#pragma once

#include <cstdint>

#include "app/command.h"
#include "run/exchange_rules.h"

namespace tessera::app {

/// The flags of replica exchange, which `run` and `mdrun` spell alike but for their dashes.
class ExchangeFlags {
public:
    void declare(Usage& usage);

    /// Throws InputError for a value out of range, or a flag that needs another.
    run::ExchangeOptions get() const;

private:
    run::ExchangeOptions options_;
    std::int64_t seed_ = -1;
    std::string dashes_;
};

}  // namespace tessera::app
