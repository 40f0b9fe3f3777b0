#include "engine/description.h"

#include "model/nonbonded.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

void describe_forces(Description& description, const Blueprint& blueprint) {
    const search::ListSchedule& lists = blueprint.schedule;
    const Settings& settings = blueprint.settings;
    auto& choices = description.choices;
    choices.emplace_back("Outer pair list", format("{:.3f} nm, searched every {} steps",
                                                   lists.outer_radius, lists.search_interval));
    choices.emplace_back("Inner pair list", format("{:.3f} nm, pruned every {} steps",
                                                   lists.inner_radius, lists.prune_interval));
    if (settings.uses_mesh()) {
        const auto [x, y, z] = settings.mesh.grid;
        choices.emplace_back("PME grid",
                             format("{} x {} x {}, order {}", x, y, z, settings.mesh.order));
    }
    if (settings.coulomb.method == Electrostatics::pme) {
        choices.emplace_back("Ewald splitting",
                             format("{:.4f} /nm, cut off at {:.4f} nm",
                                    NonbondedConstants(settings).beta, settings.coulomb.cutoff));
    }
}

void describe_ranks(Description& description, const Blueprint& blueprint, const Stages& stages,
                    double imbalance) {
    const domain::RankHalo& halo = stages.partition->halo();
    const auto [x, y, z] = blueprint.rank_grid;
    auto& choices = description.choices;
    choices.emplace_back("Domains",
                         format("{} x {} x {}, {}", x, y, z,
                                blueprint.deterministic ? "fixed" : "balanced by measured time"));
    choices.emplace_back("Halo transport", halo.mailbox.is_direct()
                                               ? "MPI on device memory"
                                               : "MPI through page-locked host memory");
    if (blueprint.settings.uses_mesh()) {
        choices.emplace_back("PME ranks", format("{} ({})",
                                                 blueprint.mesh_ranks > 0
                                                     ? format("{} dedicated", blueprint.mesh_ranks)
                                                     : "all, transposed",
                                                 blueprint.mesh_reason));
    }

    // Positions go out and forces go back.
    const mesh::Traffic mesh = stages.mesh.traffic();
    std::array<double, 4> traffic = {
        static_cast<double>((items_in(halo.outgoing) + items_in(halo.incoming)) * sizeof(float4)),
        static_cast<double>(halo.outgoing.size() + halo.incoming.size()),
        static_cast<double>(mesh.bytes), static_cast<double>(mesh.messages)};
    blueprint.ranks.sum(traffic);
    description.figures.insert(description.figures.end(), {{"halo_bytes_per_step", traffic[0]},
                                                           {"halo_messages_per_step", traffic[1]},
                                                           {"mesh_bytes_per_step", traffic[2]},
                                                           {"mesh_messages_per_step", traffic[3]},
                                                           {"load_imbalance", imbalance}});
}

}  // namespace

Description describe(const Blueprint& blueprint, const Stages& stages, double imbalance) {
    const gpu::DeviceInfo& device = stages.domain.device.info();
    Description description = {device.backend, device.name};
    description.choices.emplace_back("Platform",
                                     format("{}, driver {}", device.platform, device.driver));
    description.choices.emplace_back("Team size", std::to_string(device.capabilities.team_size));
    describe_forces(description, blueprint);

    auto peak_bytes = static_cast<std::int64_t>(stages.domain.device.peak_bytes());
    blueprint.ranks.maximum({&peak_bytes, 1});
    description.figures.emplace_back("peak_device_bytes", static_cast<double>(peak_bytes));
    if (blueprint.has_several_ranks()) describe_ranks(description, blueprint, stages, imbalance);
    return description;
}

}  // namespace tessera::engine
