#include "testing/amd_compiler.h"

#include <algorithm>
#include <cstdlib>

#include "support/format.h"
#include "testing/commands.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

std::string clang() {
    const char* chosen = std::getenv("AMD_CLANG");
    return chosen != nullptr ? chosen : "clang-15";
}

std::string device_libraries() {
    const char* chosen = std::getenv("AMD_DEVICE_LIBRARIES");
    return chosen != nullptr ? chosen : "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";
}

gpu::DeviceInfo amd_card(const std::string& target) {
    const int wavefront = target.starts_with("gfx9") ? 64 : 32;
    return {.backend = "opencl",
            .name = target,
            .capabilities = {.is_gpu = true,
                             .subgroup_size = wavefront,
                             .int64_atomics = true,
                             .float_atomics = target != "gfx906" && target != "gfx1030",
                             .compute_units = 64,
                             .max_group_size = 256,
                             .local_memory = 64 << 10,
                             .global_memory = std::size_t{16} << 30,
                             .team_size = wavefront,
                             // Stages then ask for every variant of their programs.
                             .compiles_in_background = true}};
}

gpu::Prelude amd_prelude(const std::string& target) {
    return {"opencl/prelude.h", gpu::device_constants(amd_card(target)).set("VENDOR_AMD", true)};
}

int number_after(const std::string& text, std::size_t from, std::string_view label) {
    return std::atoi(&text.at(text.find(label, from)) + label.size());
}

/// Reads the remarks after a kernel's code, and its entry in the metadata at the end.
AmdCompiler::Resources read_resources(const std::string& assembly, const std::string& kernel) {
    const std::size_t code = assembly.find(format("\n{}:", kernel));
    if (code == std::string::npos) return {};
    constexpr std::string_view group_size = ".max_flat_workgroup_size:";
    const std::size_t entry = assembly.rfind(group_size, assembly.rfind(format(" {}.kd", kernel)));
    return {.group_size = number_after(assembly, entry, group_size),
            .registers = number_after(assembly, code, "; NumVgprs:"),
            .scratch_bytes = number_after(assembly, code, "; ScratchSize:"),
            .occupancy = number_after(assembly, code, "; Occupancy:")};
}

}  // namespace

bool AmdCompiler::is_available() {
    return std::filesystem::exists(device_libraries()) &&
           run_command(format("command -v '{}'", clang())).status == 0;
}

AmdCompiler::AmdCompiler(const std::string& target, std::vector<std::string> only)
    : DryDevice(amd_card(target), amd_prelude(target)), only_(std::move(only)) {}

std::shared_ptr<gpu::Program> AmdCompiler::build(const gpu::KernelSource& source) {
    if (!only_.empty() && std::ranges::count(only_, source.name) == 0) {
        return dry_program(source, [](const std::string&) { return 1; });
    }
    const ScratchFolder folder;
    const Outcome compiled = run_command(format(
        "'{}' -target amdgcn-amd-amdhsa -mcpu={} --rocm-device-lib-path={} -O3 -S -o - -w "
        "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -cl-single-precision-constant '{}'",
        clang(), info().name, device_libraries(),
        folder.write("program.cl", source.text).string()));
    if (compiled.status != 0) throw gpu::CompileError(source.name, info().name, compiled.output);
    compiled_.insert(source.name);
    std::map<std::string, int> group_sizes;
    for (const auto& [kernel, parameters] : source.signatures) {
        const Resources found = read_resources(compiled.output, kernel);
        group_sizes[kernel] = found.group_size;
        if (found.group_size == 0) continue;
        Resources& worst = resources_.try_emplace(kernel, found).first->second;
        worst = {std::max(worst.group_size, found.group_size),
                 std::max(worst.registers, found.registers),
                 std::max(worst.scratch_bytes, found.scratch_bytes),
                 std::min(worst.occupancy, found.occupancy)};
    }
    return dry_program(source,
                       [group_sizes](const std::string& kernel) { return group_sizes.at(kernel); });
}

}  // namespace tessera::testing
