#include "cuda/backend.h"
#include "cuda/compiler.h"
#include "cuda/platform.h"
#include "gpu/dry_device.h"
#include "gpu/restrictions.h"

namespace tessera::cuda {
namespace {

constexpr int hopper = 90;

class CompilerDevice final : public gpu::DryDevice {
public:
    explicit CompilerDevice(const gpu::DeviceInfo& info) : DryDevice(info, prelude_for(info)) {}

private:
    std::shared_ptr<gpu::Program> build(const gpu::KernelSource& source) override {
        return dry_program(source, std::bind_front(&Binary::group_size, Binary(source, hopper)));
    }
};

}  // namespace

std::unique_ptr<gpu::Device> open_compiler(const gpu::DeviceOptions& options) {
    if (!is_installed(Library::nvrtc)) return nullptr;
    gpu::DeviceInfo info = common_info();
    info.name = "NVRTC for sm_90";
    info.capabilities.compute_units = 132;  // as an H100
    info.capabilities.global_memory = std::size_t{80} << 30;
    return std::make_unique<CompilerDevice>(gpu::restricted(info, options));
}

}  // namespace tessera::cuda
