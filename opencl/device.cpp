// Device selection: opens a device, or this rank's part of it.

#include <algorithm>
#include <array>

#include "gpu/backend.h"
#include "opencl/backend.h"
#include "opencl/execution.h"
#include "opencl/program.h"

namespace tessera::opencl {
namespace {

class Device final : public gpu::BackendDevice {
public:
    Device(const FoundDevice& found, DeviceHandle part)
        : BackendDevice(found.info, prelude_for(found)),
          found_(found),
          part_(std::move(part)),
          // A CPU's cores are busy with one kernel already.
          context_(found.handle, found.info.capabilities.is_gpu) {}

    std::shared_ptr<gpu::PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return opencl::allocate_pinned(context_, bytes);
    }
    std::unique_ptr<gpu::Executable> prepare(const gpu::Plan& plan) override {
        return opencl::prepare(context_, plan);
    }
    void run(const gpu::Plan& plan) override { prepare(plan)->run(); }
    void finish() override { context_.finish(); }

private:
    std::unique_ptr<gpu::Memory> try_allocate(std::size_t bytes) override {
        return opencl::try_allocate(context_, bytes);
    }
    std::shared_ptr<gpu::Program> build(const gpu::KernelSource& source) override {
        return build_program(context_, found_, source);
    }

    FoundDevice found_;
    DeviceHandle part_;
    Context context_;
};

}  // namespace

std::unique_ptr<gpu::Device> open_device(const gpu::DeviceInfo& info, gpu::Share /*share*/) {
    FoundDevice found = find_devices().at(info.id);
    found.info = info;
    return std::make_unique<Device>(found, nullptr);
}

}  // namespace tessera::opencl
