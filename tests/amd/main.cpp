// Compiles the kernels for an AMD card and reports what they use. Fails if the pair, spread or
// gather kernel needs scratch memory. With --quick it compiles only those, for one deck.
#include <algorithm>
#include <cstdio>

#include "bench/limits.h"
#include "bench/reduction.h"
#include "domain/halo_choice.h"
#include "domain/migration.h"
#include "engine/stages.h"
#include "forces/external_forces.h"
#include "forces/pull_force.h"
#include "gpu/embedded_files.h"
#include "mesh/pipeline.h"
#include "testing/amd_compiler.h"
#include "testing/decks.h"

namespace tessera::testing {
namespace {

constexpr int skipped = 77;
const std::vector<std::string> hot_programs = {"kernels/forces/pairs.cl", "kernels/mesh/bricks.cl"};
constexpr std::array hot_kernels = {"pair_forces", "spread_bricks", "gather_bricks"};

void compile_step(gpu::Device& device, const deck::Deck& deck, bool deterministic = false) {
    const engine::RunSetup setup(deck.system, deck.settings, deck.state,
                                 {.deterministic = deterministic}, {}, device.info());
    const domain::Decomposition whole({1, 1, 1});
    const engine::Stages stages(device, setup, whole,
                                expected_capacities(setup, whole, deck.system.atom_count()),
                                deck.state, {});
    gpu::Plan plan;
    stages.add_forces(plan, forces_only, 0);
    stages.add_forces(plan, forces_and_energies, 0);
}

/// The charges take one transform, and dispersion two meshes.
deck::Deck growing_peptide() {
    deck::Deck deck = load_moving("peptide", {"vdwtype=PME", "DispCorr=no"});
    Atom& atom = deck.system.molecule_types[0].atoms[0];
    atom.in_state_b = {atom.type + 1, 0, atom.mass};
    deck.settings.free_energy = {.is_on = true, .lambda = 0, .lambda_per_step = 1e-4};
    return deck;
}

/// What one rank's steps of the peptide leave out.
void compile_the_rest(gpu::Device& device) {
    deck::Deck deck = load_moving("peptide");
    domain::Domain domain(device, deck.system, {8, 8}, false);
    const domain::Migration migration(domain, deck.system);
    const domain::HaloChoice choice(domain, domain::BondedReach(deck.system, deck.settings), 8);
    const std::vector<mesh::GridSource> fields = mesh::grid_sources_of(deck.system, deck.settings);
    const mesh::Shapes shapes = choose_shapes(fields[0], device.capabilities());
    mesh::make_slab_pipeline(domain, fields[0], shapes, 1);
    mesh::make_mesh_rank_pipeline(domain, fields);
    mesh::make_replicated_pipeline(domain, fields[0], shapes);

    deck.system.molecule_types[0].sites = {{SiteKind::three_out_of_plane, 3, {0, 1, 2}, {1, 1, 1}}};
    const forces::VirtualSites sites(domain, deck.system);

    deck.settings.electric_field[0].amplitude = 1;
    gpu::Plan plan;
    forces::ExternalForces(domain, deck.system, deck.settings)
        .add_forces(plan, forces_and_energies, 0);

    deck.settings.pull = {.groups = {{.atoms = {0, 1}}, {.atoms = {2}}},
                          .coordinates = {{.geometry = PULL_CYLINDER, .groups = {1, 2}},
                                          {.type = PULL_CONSTRAINT, .groups = {1, 2}}},
                          .follows_centres = true};
    const forces::PullForce pull(domain, deck.system, deck.settings);
    pull.add_start(plan, forces_and_energies, 0);
    pull.add_finish(plan, forces_and_energies, 0);
    for (const char* plain : {"forces/bias.cl", "forces/dipole_correction.cl"})
        device.compile(plain, domain.constants());
    for (const char* summing : {"forces/walls.cl", "forces/distance_restraints.cl"}) {
        const domain::ForceProgram program(
            domain, [&](const gpu::Constants& constants, const StepWorkload&) {
                return device.compile(summing, constants);
            });
        program(forces_and_energies);
    }
    device.compile("dynamics/driving.cl", gpu::Constants().set("SLOTS_PER_ITEM", 4));
    for (const char* plain : {"words.cl", "domain/all_ranks.cl", "mpi/mailboxes.cl"})
        device.compile(plain, {});

    const bench::Reduction reduction(device, bench::all_patterns().front(), 1024);
    bench::copy_bandwidth(device, 1024);
    device.compile("idle.cl", {});
}

bool has_compiled_every_program(const AmdCompiler& compiler) {
    bool complete = true;
    for (const gpu::EmbeddedFile* file = gpu::embedded_files; file->path != nullptr; ++file) {
        const std::string path = file->path;
        if (!path.ends_with(".cl") || path.find("/cpu/") != std::string::npos) continue;
        if (compiler.has_compiled(path)) continue;
        std::printf("FAILED: nothing here compiles %s\n", file->path);
        complete = false;
    }
    return complete;
}

bool report(const AmdCompiler& compiler, int most_registers) {
    std::printf("%-26s%8s%12s%16s%12s\n", compiler.info().name.c_str(), "group", "registers",
                "scratch bytes", "occupancy");
    for (const auto& [kernel, uses] : compiler.resources()) {
        std::printf("  %-24s%8d%12d%16d%12d\n", kernel.c_str(), uses.group_size, uses.registers,
                    uses.scratch_bytes, uses.occupancy);
    }
    return std::ranges::all_of(hot_kernels, [&](const char* kernel) {
        const AmdCompiler::Resources uses = compiler.resources().at(kernel);
        const bool fits =
            uses.registers > 0 && uses.registers <= most_registers && uses.scratch_bytes == 0;
        if (!fits) std::printf("FAILED: %s does not fit in %d registers\n", kernel, most_registers);
        return fits;
    });
}

/// The usual kernels must leave room for a second wavefront on a SIMD.
bool check(const std::string& target, bool is_quick) {
    constexpr int simd_registers = 256;
    AmdCompiler compiler(target, is_quick ? hot_programs : std::vector<std::string>{});
    compile_step(compiler, load_moving("peptide"));
    if (is_quick) return report(compiler, simd_registers / 2);
    compile_step(compiler,
                 load_moving("peptide", {"integrator=steep", "gen-vel=no", "constraints=all-bonds",
                                         "pme-order=5", "energygrps=Protein SOL",
                                         "vdw-modifier=force-switch", "rvdw-switch=0.7"}),
                 true);
    compile_step(compiler, growing_peptide());
    compile_the_rest(compiler);
    const bool fits = report(compiler, simd_registers);
    return has_compiled_every_program(compiler) && fits;
}

}  // namespace
}  // namespace tessera::testing

int main(int count, char** arguments) {
    const bool is_quick = count == 3 && std::string_view(arguments[1]) == "--quick";
    if (count != 2 && !is_quick) {
        std::fputs("usage: amd_kernels [--quick] TARGET\n", stderr);
        return 2;
    }
    if (!tessera::testing::AmdCompiler::is_available()) {
        std::fputs("needs clang-15 and rocm-device-libs\n", stderr);
        return tessera::testing::skipped;
    }
    try {
        return tessera::testing::check(arguments[count - 1], is_quick) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
