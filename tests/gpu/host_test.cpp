#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "gpu/kernel_cache.h"
#include "gpu/restrictions.h"
#include "gpu/selection.h"
#include "opencl/nvidia.h"
#include "support/errors.h"
#include "testing/folders.h"
#include "testing/messages.h"

namespace tessera::gpu {
namespace {

namespace fs = std::filesystem;
using testing::fails_with;

TEST(Constants, AreLiteralsOfTheDialect) {
    const Constants constants = Constants()
                                    .set("A", 2.0)
                                    .set("B", -3)
                                    .set("C", true)
                                    .set("D", -1e300)
                                    .set("E", std::vector<int>{});
    EXPECT_EQ(constants.definitions(),
              "#define A 2.00000000e+00f\n#define B (-3)\n#define C 1\n#define D "
              "(-INFINITY)\n#define E 0\n");
}

TEST(KernelCache, ReturnsOnlyWhatWasStoredForTheKey) {
    const testing::ScratchFolder folder;
    const KernelCache cache(folder.path() / "new");
    const std::string binary("with\0null", 9);
    cache.store("key", binary);
    EXPECT_EQ(cache.load("key"), binary);
    EXPECT_EQ(cache.load("kez"), std::nullopt);
}

TEST(KernelCache, KeysWithTheSameChecksumAreToldApart) {
    const testing::ScratchFolder folder;
    const KernelCache cache(folder.path());
    cache.store("plumless", "first");
    cache.store("buckeroo", "second");
    ASSERT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    EXPECT_EQ(cache.load("plumless"), std::nullopt);
    EXPECT_EQ(cache.load("buckeroo"), "second");
}

TEST(KernelCache, IgnoresEveryTruncationAndEveryChangedByte) {
    const testing::ScratchFolder folder;
    const KernelCache cache(folder.path());
    cache.store("key", "binary");
    const fs::path file = *fs::directory_iterator(folder.path());
    const std::string entry = testing::read_file(file);
    for (std::size_t at = 0; at < entry.size(); ++at) {
        folder.write(file.filename(), entry.substr(0, at));
        EXPECT_EQ(cache.load("key"), std::nullopt) << "cut at " << at;
        folder.write(file.filename(), std::string(entry).replace(at, 1, "?"));
        EXPECT_EQ(cache.load("key"), std::nullopt) << "changed at " << at;
    }
    cache.store("key", "binary");
    EXPECT_EQ(cache.load("key"), "binary");
}

TEST(KernelCache, DropsWhatWentUnusedForLongest) {
    const testing::ScratchFolder folder;
    const KernelCache cache(folder.path(), 3500);
    const std::string binary(1000, 'x');
    for (const char* key : {"first", "second", "third"}) {
        cache.store(key, binary);
        for (const fs::path& file : fs::directory_iterator(folder.path()))
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
    EXPECT_EQ(cache.load("first"), binary);
    cache.store("fourth", binary);
    EXPECT_EQ(cache.load("second"), std::nullopt);
    for (const char* key : {"first", "third", "fourth"}) EXPECT_EQ(cache.load(key), binary) << key;
}

TEST(KernelCache, DoesWithoutAFolderThatCannotBeWritten) {
    for (const char* folder : {"/proc", "/proc/tessera", "/dev/null", ""}) {  // even by root
        const KernelCache cache(folder);
        cache.store("key", "binary");
        EXPECT_EQ(cache.load("key"), std::nullopt);
    }
}

TEST(KernelCache, ReadersSeeWholeEntriesWhileOthersWrite) {
    const testing::ScratchFolder folder;
    const KernelCache cache(folder.path());
    std::atomic<int> broken = 0;
    std::vector<std::jthread> writers;
    for (const char letter : {'a', 'b', 'c', 'd'}) {
        writers.emplace_back([&, letter] {
            for (int round = 0; round < 30; ++round) {
                cache.store("key", std::string(100'000, letter));
                const std::string read = cache.load("key").value_or("?");
                if (read != std::string(100'000, read[0])) ++broken;
            }
        });
    }
    writers.clear();
    EXPECT_EQ(broken, 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

DeviceInfo made_up(int id, const char* platform, bool is_gpu, int units, bool integrated) {
    return {.id = id,
            .platform = platform,
            .capabilities = {.is_gpu = is_gpu, .compute_units = units},
            .shares_host_memory = integrated};
}

std::vector<int> best_ids(const std::vector<DeviceInfo>& devices) {
    std::vector<int> ids;
    for (const DeviceInfo& device : best_devices(devices)) ids.push_back(device.id);
    return ids;
}

TEST(Selection, ACardWinsOverAnIntegratedGpuAndThatOverACpu) {
    const DeviceInfo cpu = made_up(0, "first", false, 256, true);
    const DeviceInfo integrated = made_up(1, "first", true, 96, true);
    const DeviceInfo small = made_up(2, "second", true, 20, false);
    const DeviceInfo large = made_up(3, "second", true, 80, false);
    EXPECT_EQ(best_ids({cpu}), std::vector{0});
    EXPECT_EQ(best_ids({cpu, integrated}), std::vector{1});
    EXPECT_EQ(best_ids({cpu, integrated, small, large}), (std::vector{3, 2}));
}

TEST(Selection, ADeviceCanBeHeldToTheLimitsOfASmallOne) {
    const DeviceOptions small{.without = {"large-groups", "large-local-memory"}};
    const DeviceInfo large{.capabilities = {.max_group_size = 1024, .local_memory = 65536}};
    EXPECT_EQ(restricted(large, small).capabilities.max_group_size, 256);
    EXPECT_EQ(restricted(large, small).capabilities.local_memory, 32768u);
    EXPECT_EQ(restricted({}, small).capabilities.max_group_size, 1);
}

TEST(Selection, WithoutRawAddressesOnlyEditedPtxLosesItsRegisterCaps) {
    const DeviceOptions plain{.without = {"raw-addresses", "fp64"}};
    const Capabilities edited =
        restricted({.capabilities = {.caps_registers = true, .raw_addresses = true}}, plain)
            .capabilities;
    EXPECT_FALSE(edited.raw_addresses || edited.caps_registers);
    EXPECT_TRUE(
        restricted({.capabilities = {.caps_registers = true}}, plain).capabilities.caps_registers);
}

TEST(Selection, BadOptionsAreRefusedByName) {
    const auto refuses = [](const DeviceOptions& options, const char* message) {
        return fails_with<InputError>([&] { open_device(options); }, message);
    };
    EXPECT_TRUE(refuses({.backend = "metal"}, "'metal'"));
    EXPECT_TRUE(refuses({.devices = {99}}, "device 99"));
    EXPECT_TRUE(refuses({.devices = {-1}}, "device -1"));
    EXPECT_TRUE(refuses({.subgroup_size = 12}, "not 12"));
    EXPECT_TRUE(refuses({.without = {"fp16"}}, "'fp16'"));
    EXPECT_TRUE(fails_with<InputError>(
        [] { restricted({.subgroup_sizes = {32}}, {.subgroup_size = 64}); }, "must be 0 or 32"));
    EXPECT_EQ(open_device({.backend = "reference"}), nullptr);
}

#ifdef TESSERA_WITH_OPENCL
TEST(NvidiaOpenCl, AMarkerCapsTheNextKernelAlone) {
    const std::string before = ".entry resident_marker_0()\n.reqntid 12, 1, 1\n{\n}\n.entry a()\n";
    const std::string after = ".reqntid 128, 1, 1\n{\n}\n.entry b()\n.reqntid 64, 1, 1\n{\n}\n";
    std::string ptx = before + after;
    opencl::apply_resident_markers(ptx);
    EXPECT_EQ(ptx, before + ".minnctapersm 12\n" + after);
    ptx = after;
    opencl::apply_resident_markers(ptx);
    EXPECT_EQ(ptx, after);
}

TEST(NvidiaOpenCl, BufferParametersBecomeAddresses) {
    std::string ptx =
        "a(.param .u64 .ptr .global .align 16 a_0, .param .u32 a_1, .param .u64 .ptr .global "
        ".align 4 a_2)";
    opencl::take_addresses(ptx);
    EXPECT_EQ(ptx, "a(.param .u64 a_0, .param .u32 a_1, .param .u64 a_2)");
}

TEST(NvidiaOpenCl, BuildLogsGetTheirFileNames) {
    const KernelSource source =
        assemble({"opencl/prelude.h"}, "a.cl", "\n#include \"kernels/box.h\"\n\nculprit\n", {});
    const auto line =
        1 + std::ranges::count(source.text.substr(0, source.text.find("culprit")), '\n');
    EXPECT_EQ(opencl::with_file_names("<kernel>:" + std::to_string(line) + ":26: error", source),
              "a.cl:4:26: error");
}
#endif

}  // namespace
}  // namespace tessera::gpu
