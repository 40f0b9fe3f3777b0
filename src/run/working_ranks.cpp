#include "run/working_ranks.h"

#include "engine/gpu_count.h"
#include "mpi/placement.h"
#include "support/format.h"

namespace tessera::run {

WorkingRanks choose_working_ranks(const System& system, const Settings& settings, const Box& box,
                                  const engine::SimulationOptions& options,
                                  const mpi::Communicator& all) {
    if (all.size() == 1 || options.pme_ranks) return {all};
    const std::optional<mpi::GpuSeats> seats = mpi::seats_on_gpus(options.device, all);
    if (!seats) return {all};
    const auto [gpus, reason] = engine::choose_gpu_count(system, settings, box, options, *seats);
    if (gpus == all.size()) return {all};

    const bool works = seats->own && *seats->own < gpus;
    const mpi::Communicator alike = all.split(int{works});
    const std::string why =
        reason.empty()
            ? format(
                  "there {} GPU{}, and ranks that share one are slower than a single rank. To "
                  "share it, name it twice with --device",
                  gpus == 1 ? "is one" : format("are {}", gpus), gpus == 1 ? "" : "s")
            : format("more GPUs would not pay: {}. To use them, name them with --device", reason);
    return {works ? std::optional(alike) : std::nullopt,
            format("{} of the {} ranks work{} and the rest sleep, since {}.", gpus, all.size(),
                   gpus == 1 ? "s" : "", why)};
}

}  // namespace tessera::run
