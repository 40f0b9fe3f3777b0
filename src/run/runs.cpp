#include "run/runs.h"

#include <algorithm>

#include "output/process.h"
#include "support/format.h"

namespace tessera::run {

void Runs::attempt(const std::function<void(int, Run&)>& work) {
    const std::vector<std::exception_ptr> errors = replicas_.try_each([&](int replica) {
        Run& run = *runs_[replica];
        run.attempt([&] { work(replica, run); });
    });
    for (const int replica : replicas_.local()) {
        if (!errors[replica]) continue;
        output::tell(
            format("tessera: error: {}: {}", replicas_.name(replica), message_of(errors[replica])));
    }
}

bool Runs::any_has_failed() const {
    return replicas_.world().any(std::ranges::any_of(replicas_.local(), [&](int replica) {
        return runs_[replica]->standing().outcome == Outcome::failed;
    }));
}

std::vector<Standing> Runs::survey() const {
    return replicas_.gather<Standing>([&](int replica) { return runs_[replica]->standing(); });
}

}  // namespace tessera::run
