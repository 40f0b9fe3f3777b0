#include "app/exchange_flags.h"

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {

void ExchangeFlags::declare(Usage& usage) {
    dashes_ = usage.is_gromacs_style ? "-" : "--";
    usage.add({dashes_ + "replex", &options_.interval,
               "Try to exchange the replicas every so many steps", "N"});
    usage.add({dashes_ + "nex", &options_.random_pairs,
               "Try so many random pairs each time, in place of the neighbours", "N"});
    usage.add({dashes_ + "reseed", &seed_, "The seed of the exchanges", "N"});
    usage.add({usage.is_gromacs_style ? "-hrex,-nohrex" : "--hrex", &options_.of_hamiltonians,
               "Exchange between any Hamiltonians on the same atoms"});
}

run::ExchangeOptions ExchangeFlags::get() const {
    if (options_.interval < 0 || options_.random_pairs < 0)
        throw InputError(format("{0}replex and {0}nex must be 0 or more", dashes_));
    if (seed_ < -1) throw InputError(format("{}reseed must be 0 or more, or -1 for any", dashes_));
    if (options_.interval == 0 && (options_.of_hamiltonians || options_.random_pairs > 0))
        throw InputError(format("{0}hrex and {0}nex need {0}replex N", dashes_));
    run::ExchangeOptions options = options_;
    if (seed_ >= 0) options.seed = seed_;
    return options;
}

}  // namespace tessera::app
