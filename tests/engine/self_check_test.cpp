#include "check/self_check.h"

#include <algorithm>

#include "gpu/kernel_source.h"
#include "gpu/restrictions.h"
#include "gpu/shapes.h"
#include "testing/commands.h"
#include "testing/devices.h"
#include "testing/folders.h"

namespace tessera::testing {
namespace {

/// A change to the text of one program.
struct Fault {
    std::string file, right, wrong;
};

/// A device behind a driver that miscompiles a program, if it is given a fault.
class FaultyDevice final : public gpu::Device {
public:
    FaultyDevice(gpu::Device& sound, Fault fault, const gpu::DeviceOptions& options = {})
        : sound_(sound), fault_(std::move(fault)), info_(sound.info()) {
        // Other options get another name, yet the same kernels, which saves compiling them.
        if (options.subgroup_size) info_.name += ", plain";
    }

    std::shared_ptr<gpu::Program> compile(std::string_view file,
                                          const gpu::Constants& constants) override {
        if (file != fault_.file) return sound_.compile(file, constants);
        const std::string path = "kernels/" + fault_.file;
        std::string text(gpu::embedded_file(path));
        // If the kernel no longer has that text, this throws what the self-check does not catch.
        text.replace(text.find(fault_.right), fault_.right.size(), fault_.wrong);
        return compile_text(path, text, constants);
    }

    std::shared_ptr<gpu::Program> compile_text(std::string_view name, std::string_view text,
                                               const gpu::Constants& constants) override {
        return sound_.compile_text(name, text, constants);
    }
    const gpu::DeviceInfo& info() const override { return info_; }
    std::shared_ptr<gpu::Memory> allocate(std::size_t bytes) override {
        return sound_.allocate(bytes);
    }
    std::shared_ptr<gpu::PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return sound_.allocate_pinned(bytes);
    }
    std::shared_ptr<gpu::PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) override {
        return sound_.pin(std::move(memory));
    }
    std::size_t peak_bytes() const override { return sound_.peak_bytes(); }
    std::unique_ptr<gpu::Executable> prepare(const gpu::Plan& plan) override {
        return sound_.prepare(plan);
    }
    void run(const gpu::Plan& plan) override { sound_.run(plan); }
    void finish() override { sound_.finish(); }

    void suspect() { info_.capabilities.has_suspect_compiler = true; }

private:
    gpu::Device& sound_;
    Fault fault_;
    gpu::DeviceInfo info_;
};

const Fault no_fault;
const Fault syntax_error = {"search/sort.cl", "KERNEL", "oops KERNEL"};
const Fault strong_kick = {"dynamics/update.cl", "kick_time * inverse_mass * force",
                           "1.1f * kick_time * inverse_mass * force"};

class SelfCheck : public DeviceTest {
protected:
    /// On a device with one fault in its usual kernels, and another in the plain ones. The next
    /// device, if there is one, is sound.
    static mpi::Placement place(const Fault& usual, const Fault& plain,
                                const check::PassedChecks& passed,
                                const gpu::DeviceOptions& asked = {}, bool has_next = false) {
        const auto open = [&](const gpu::DeviceOptions& options) {
            if (!options.failed.empty() && !has_next) return mpi::Placement{};
            const bool is_plain = options.subgroup_size == 0 &&
                                  std::ranges::count(options.without, "raw-addresses") > 0;
            const Fault& fault = !options.failed.empty() ? no_fault : is_plain ? plain : usual;
            return mpi::Placement{std::make_unique<FaultyDevice>(device(), fault, options)};
        };
        return check::place_checked(open, asked, {}, passed);
    }
};
ON_EVERY_BACKEND(SelfCheck);

// One test, since each is a process of its own that would load or compile all the kernels.
TEST_P(SelfCheck, CatchesASpoiltKernelThenFallsBackOrRefuses) {
    FaultyDevice spoilt(device(), strong_kick);
    const check::Verdict verdict = check::check_device(spoilt);
    EXPECT_FALSE(verdict.passed);
    EXPECT_NE(verdict.report.find("DIFFERS"), std::string::npos) << verdict.report;

    const ScratchFolder folder;
    const check::PassedChecks passed(folder.path());
    EXPECT_THROW(place(strong_kick, syntax_error, passed), std::runtime_error);

    const mpi::Placement fallen = place(strong_kick, no_fault, passed);
    EXPECT_TRUE(fallen.device->info().name.ends_with("plain"));
    EXPECT_NE(fallen.advice.find("failed the self-check"), std::string::npos);
    EXPECT_FALSE(passed.has(device().info()));

    const check::PassedChecks none("");
    EXPECT_NE(place(syntax_error, syntax_error, none, {}, true).advice.find("turns to"),
              std::string::npos);
    EXPECT_THROW(place(syntax_error, syntax_error, none, {.devices = {0}}, true),
                 std::runtime_error);

    EXPECT_EQ(place(no_fault, no_fault, check::PassedChecks("/proc/unwritable")).advice, "");
    EXPECT_EQ(place(no_fault, no_fault, passed).advice, "");
    EXPECT_EQ(place(syntax_error, syntax_error, passed).advice, "") << "a pass is remembered";
}

TEST_P(SelfCheck, TriesPairsWithoutAMeshOnASuspectCompiler) {
    FaultyDevice sound(device(), no_fault);
    const std::string pairs =
        runs_gpu_shapes(device().capabilities()) ? "forces/pairs.cl" : "forces/cpu/pairs.cl";
    FaultyDevice spoilt(device(), {pairs, "#include", "#if !EWALD\n#error\n#endif\n#include"});
    EXPECT_TRUE(check::check_device(spoilt).passed);
    sound.suspect();
    spoilt.suspect();
    EXPECT_TRUE(check::check_device(sound).passed);
    EXPECT_FALSE(check::check_device(spoilt).passed);
}

TEST_P(SelfCheck, CanBeSkipped) {
    const check::PassedChecks none("");
    EXPECT_EQ(place(syntax_error, syntax_error, none, {.skips_self_check = true}).advice, "");
}

TEST(PassedChecks, HoldForOneDriverAndItsOptions) {
    const ScratchFolder folder;
    const check::PassedChecks passed(folder.path() / "missing");
    gpu::DeviceInfo device{.name = "card",
                           .driver = "1",
                           .capabilities = {.float_atomics = true, .raw_addresses = true}};
    passed.record(device, true);
    device.capabilities.compute_units = 2;
    EXPECT_TRUE(passed.has(device));
    EXPECT_FALSE(passed.has({.name = "card", .driver = "2", .capabilities = device.capabilities}));
    EXPECT_FALSE(passed.has(gpu::restricted(device, {.subgroup_size = 16})));
    EXPECT_FALSE(passed.has(gpu::restricted(device, {.without = {"float-atomics"}})));
    EXPECT_FALSE(passed.has(gpu::restricted(device, {.without = {"raw-addresses"}})));
    passed.record(device, false);
    EXPECT_FALSE(passed.has(device));
}

TEST(DevicesCommand, HasNothingToCheckOnTheReference) {
    const Outcome outcome =
        run_command("'" + tessera_program() + "' devices --check --backend reference");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.count("no device to check"), 1);
}

}  // namespace
}  // namespace tessera::testing
