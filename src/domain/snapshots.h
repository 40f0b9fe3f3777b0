#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "domain/domain.h"

namespace tessera::domain {

/// Takes the atoms of a domain that owns them all, as they lie in its slots. The arrays are used
/// again and again, since faulting in new pages takes longer than the copy.
class Snapshots {
public:
    /// `rest` has all but the atoms.
    PendingState take(const Domain& domain, State rest, bool with_velocities);

private:
    struct Arrays {
        std::vector<float4> positions, velocities;
        std::vector<int> slot_of_atom;
    };
    struct Pool {
        std::mutex mutex;
        std::vector<Arrays> unused;
    };

    Arrays take_unused();

    std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();  // pending states may outlive this
};

}  // namespace tessera::domain
