#include "run/context.h"

namespace tessera::run {

void on_root(const mpi::Communicator& ranks, const std::function<void()>& action) {
    std::string refusal;
    try {
        if (ranks.is_root()) action();
    } catch (const InputError& error) {
        refusal = error.what();
    }
    const auto told = ranks.all_gather(std::as_bytes(std::span(refusal))).front();
    if (!told.empty())
        throw InputError(std::string{reinterpret_cast<const char*>(told.data()), told.size()});
}

}  // namespace tessera::run
