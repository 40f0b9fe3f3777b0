#include "run/common_start.h"

#include <algorithm>

namespace tessera::run {

void find_common_start(Replicas& replicas, std::vector<std::optional<Origin>>& origins) {
    using Step = std::optional<std::int64_t>;  // none comes before any step
    const std::vector<Step> steps = replicas.gather<Step>([&](int replica) {
        const output::Checkpoint* resumed = origins[replica]->resumed();
        return resumed ? Step(resumed->state.step) : Step();
    });
    replicas.for_each([&](int replica) {
        Origin& origin = *origins[replica];
        const std::vector<double> roll = origin.record(roll_record);
        if (roll.size() != steps.size()) return;
        Step earliest = steps[replica];
        for (int other = 0; other < replicas.count(); ++other) {
            if (roll[other] != 0) earliest = std::min(earliest, steps[other]);
        }
        // Without exchange, a replica that has no checkpoint catches up, and costs the others
        // nothing.
        const bool must_wait = earliest || !origin.record(exchange_record).empty();
        if (must_wait && earliest < steps[replica]) origin.go_back_to(earliest);
    });
}

}  // namespace tessera::run
