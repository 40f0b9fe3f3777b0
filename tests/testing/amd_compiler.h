#pragma once

#include <array>
#include <set>

#include "gpu/dry_device.h"

namespace tessera::testing {

/// GCN, CDNA and RDNA.
inline constexpr std::array amd_targets = {"gfx906", "gfx90a", "gfx1030"};

/// Compiles kernels for an AMD card with clang, through the OpenCL prelude, and runs nothing.
class AmdCompiler final : public gpu::DryDevice {
public:
    static bool is_available();

    /// If `only` names programs, such as "kernels/idle.cl", the others are taken on trust.
    explicit AmdCompiler(const std::string& target, std::vector<std::string> only = {});

    struct Resources {
        int group_size = 0;
        int registers = 0;
        int scratch_bytes = 0;
        int occupancy = 0;  // wavefronts per SIMD
    };

    /// Of every kernel compiled so far, by name: the worst figures among its variants.
    const std::map<std::string, Resources>& resources() const { return resources_; }
    bool has_compiled(const std::string& program) const { return compiled_.contains(program); }

private:
    std::shared_ptr<gpu::Program> build(const gpu::KernelSource& source) override;

    std::vector<std::string> only_;
    std::set<std::string> compiled_;
    std::map<std::string, Resources> resources_;
};

#define SKIP_WITHOUT_AMD_COMPILER()                       \
    if (!::tessera::testing::AmdCompiler::is_available()) \
    GTEST_SKIP() << "needs clang-15 and rocm-device-libs"

}  // namespace tessera::testing
