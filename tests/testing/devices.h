#pragma once

#include <gtest/gtest.h>

#include <string>

#include "gpu/buffer.h"
#include "gpu/device.h"

namespace tessera::testing {

enum class Target {
    cpu,            // OpenCL on a CPU, with teams of one
    cpu_teams,      // the same, with teams of 32 that exchange through local memory
    cpu_subgroups,  // the same, with real sub-groups of 16, as Intel's runtime has them
    cpu_floats,     // `cpu_teams`, claiming float atomics, which compare-and-swap stands in for
    opencl_gpu,
    cuda,
};

/// Opens a target once for the process. Null if this machine lacks it.
gpu::Device* device_for(Target target);

/// Compiles kernels for an sm_90 card with NVRTC, and runs nothing: memory is on the host, and
/// launches are checked and then dropped. Null without the CUDA toolkit.
gpu::Device* cuda_compiler();

#define SKIP_WITHOUT_CUDA_COMPILER() \
    if (::tessera::testing::cuda_compiler() == nullptr) GTEST_SKIP() << "needs NVRTC"

/// One test body for every backend:
///
///     class Spread : public testing::DeviceTest {};
///     ON_EVERY_DEVICE(Spread);
///     TEST_P(Spread, ConservesCharge) { gpu::Buffer<float> grid(device(), 64); ... }
class DeviceTest : public ::testing::TestWithParam<Target> {
protected:
    void SetUp() override;
    static gpu::Device& device() { return *device_for(GetParam()); }
};

std::string target_name(const ::testing::TestParamInfo<Target>& target);

#define ON_DEVICES(Suite, ...)                                        \
    INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), \
                             ::tessera::testing::target_name)

/// For kernels without teams, which one CPU target covers.
#define ON_EVERY_BACKEND(Suite)                                                                \
    ON_DEVICES(Suite, ::tessera::testing::Target::cpu, ::tessera::testing::Target::opencl_gpu, \
               ::tessera::testing::Target::cuda)

/// For the mesh, whose grid holds floats or integers as the device has float atomics or not.
#define ON_EVERY_KIND_OF_GRID(Suite)                                                              \
    ON_DEVICES(Suite, ::tessera::testing::Target::cpu, ::tessera::testing::Target::cpu_teams,     \
               ::tessera::testing::Target::cpu_subgroups, ::tessera::testing::Target::cpu_floats, \
               ::tessera::testing::Target::opencl_gpu, ::tessera::testing::Target::cuda)

#define ON_EVERY_DEVICE(Suite)                                                                    \
    ON_DEVICES(Suite, ::tessera::testing::Target::cpu, ::tessera::testing::Target::cpu_teams,     \
               ::tessera::testing::Target::cpu_subgroups, ::tessera::testing::Target::opencl_gpu, \
               ::tessera::testing::Target::cuda)

}  // namespace tessera::testing
