#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "domain/domain.h"

namespace tessera::domain {

/// Takes the atoms of a domain that owns them all. The device puts them in order, for one copy. The
/// arrays are used again and again, since faulting in new pages takes longer than the copy.
class Snapshots {
public:
    /// `rest` has all but the atoms.
    PendingState take(const Domain& domain, State rest, bool with_velocities);

private:
    struct Pool {
        std::mutex mutex;
        std::vector<std::vector<float>> unused;
    };

    std::vector<float> take_unused();

    gpu::Buffer<float> by_atom_;
    std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();  // pending states may outlive this
};

}  // namespace tessera::domain
