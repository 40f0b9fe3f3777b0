#include "engine/description.h"

#include "model/nonbonded.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

void describe_forces(Description& description, const RunSetup& setup) {
    const search::ListSchedule& lists = setup.schedule;
    const Settings& settings = setup.settings;
    auto& choices = description.choices;
    choices.emplace_back("Outer pair list", format("{:.3f} nm, searched every {} steps",
                                                   lists.outer_radius, lists.search_interval));
    choices.emplace_back("Inner pair list", format("{:.3f} nm, pruned every {} steps",
                                                   lists.inner_radius, lists.prune_interval));
    if (setup.follows_system()) {
        const ListConditions& conditions = setup.conditions;
        choices.emplace_back(
            "Lists chosen",
            format("at step {}, for {:.4g} K and {:.4g} atoms/nm^3", conditions.chosen_at,
                   conditions.temperature, conditions.density));
    }
    if (settings.uses_mesh()) {
        const auto [x, y, z] = settings.mesh.grid;
        choices.emplace_back("PME grid",
                             format("{} x {} x {}, order {}", x, y, z, settings.mesh.order));
    }
    if (settings.mesh.is_compact()) {
        description.compact_grid = settings.mesh.grid;
        choices.emplace_back(
            "Ewald splitting",
            format("prolate of bandwidth {:g}, cut off at {:.4f} nm, with a window of {:g}",
                   settings.mesh.splitting_bandwidth, settings.coulomb.cutoff,
                   settings.mesh.window_bandwidth));
    } else if (settings.coulomb.method == Electrostatics::pme) {
        choices.emplace_back("Ewald splitting",
                             format("{:.4f} /nm, cut off at {:.4f} nm",
                                    NonbondedConstants(settings).beta, settings.coulomb.cutoff));
    }
}

void describe_ranks(Description& description, const RunSetup& setup, const Stages& stages,
                    double imbalance) {
    const domain::RankHalo& halo = stages.repartitioner->halo();
    const auto [x, y, z] = setup.rank_grid;
    auto& choices = description.choices;
    choices.emplace_back("Domains",
                         format("{} x {} x {}, {}", x, y, z,
                                setup.deterministic ? "fixed" : "balanced by measured time"));
    choices.emplace_back("Halo transport", setup.transport->description);
    if (setup.settings.uses_mesh()) {
        const std::string mode = setup.mesh_ranks > 0 ? format("{} dedicated", setup.mesh_ranks)
                                 : setup.settings.mesh.is_compact() ? "each, the whole compact mesh"
                                                                    : "all, transposed";
        choices.emplace_back("PME ranks", format("{} ({})", mode, setup.mesh_reason));
    }

    const mpi::Traffic halos = halo.traffic();
    mpi::Traffic mesh;
    for (const auto& force : stages.forces) mesh = mesh + force->traffic();
    std::array<double, 4> traffic = {
        static_cast<double>(halos.bytes), static_cast<double>(halos.messages),
        static_cast<double>(mesh.bytes), static_cast<double>(mesh.messages)};
    setup.ranks.sum(traffic);
    description.figures.insert(description.figures.end(), {{"halo_bytes_per_step", traffic[0]},
                                                           {"halo_messages_per_step", traffic[1]},
                                                           {"mesh_bytes_per_step", traffic[2]},
                                                           {"mesh_messages_per_step", traffic[3]},
                                                           {"load_imbalance", imbalance}});
    auto most_bytes = static_cast<std::int64_t>(halos.bytes + mesh.bytes);
    setup.ranks.maximum({&most_bytes, 1});
    description.figures.emplace_back("most_bytes_into_a_rank_per_step",
                                     static_cast<double>(most_bytes));
}

/// The amount of work in a step and the time it takes, for rooflines and scaling.
void describe_work(Description& description, const RunSetup& setup, const Stages& stages,
                   const Profile& profile) {
    double outer = 0, inner = 0, charge_only = 0;
    const auto count_entries = [&](const search::PairList& list) {
        for (const RowSizes& row : list.outer_sizes().read())
            outer += row.masked + row.lennard_jones + row.charge_only;
        for (const RowSizes& row : list.sizes().read()) {
            inner += row.masked + row.lennard_jones + row.charge_only;
            charge_only += row.charge_only;
        }
    };
    count_entries(stages.list);
    if (stages.halo_list) count_entries(*stages.halo_list);
    std::array<double, 3> entries = {outer, inner, charge_only};
    setup.ranks.sum(entries);

    const Settings& settings = setup.settings;
    const auto [x, y, z] = settings.mesh.grid;
    auto& figures = description.figures;
    figures.insert(figures.end(), {{"outer_entries", entries[0]},
                                   {"inner_entries", entries[1]},
                                   {"charge_only_entries", entries[2]},
                                   {"outer_radius", setup.schedule.outer_radius},
                                   {"search_interval", setup.schedule.search_interval},
                                   {"prune_interval", setup.schedule.prune_interval},
                                   {"listed_terms", stages.listed_terms()},
                                   {"mesh_points", settings.uses_mesh() ? 1.0 * x * y * z : 0},
                                   {"mesh_order", settings.uses_mesh() ? settings.mesh.order : 0}});
    for (const auto& [name, seconds] : profile.step_times())
        figures.emplace_back(name + "_seconds_per_step", seconds);
}

}  // namespace

Description describe(const RunSetup& setup, const Stages& stages, const Profile* profile) {
    const gpu::DeviceInfo& device = stages.domain.device.info();
    Description description = {device.backend, device.name};
    description.choices.emplace_back("Platform",
                                     format("{}, driver {}", device.platform, device.driver));
    description.choices.emplace_back("Team size", std::to_string(device.capabilities.team_size));
    if (!device.addressing.empty()) description.choices.emplace_back("Buffers", device.addressing);
    describe_forces(description, setup);

    auto peak_bytes = static_cast<std::int64_t>(stages.domain.device.peak_bytes());
    setup.ranks.maximum({&peak_bytes, 1});
    description.figures.emplace_back("peak_device_bytes", static_cast<double>(peak_bytes));
    if (setup.has_several_ranks())
        describe_ranks(description, setup, stages, profile != nullptr ? profile->imbalance() : 0);
    if (profile != nullptr) describe_work(description, setup, stages, *profile);
    return description;
}

}  // namespace tessera::engine
