// Device selection: opens a device, or this rank's share of a CPU.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>

#include "gpu/backend.h"
#include "gpu/timing_overhead.h"
#include "opencl/backend.h"
#include "opencl/execution.h"
#include "opencl/program.h"

namespace tessera::opencl {
namespace {

bool needs_addresses(const gpu::DeviceInfo& info) {
    return info.capabilities.raw_addresses || info.capabilities.shares_launches;
}

class Device final : public gpu::BackendDevice {
public:
    explicit Device(const FoundDevice& found)
        : BackendDevice(found.info, prelude_for(found)),
          found_(found),
          // A CPU's cores are busy with one kernel already.
          context_(found.handle, found.info.capabilities.is_gpu, needs_addresses(found.info)) {
        if (found.extensions == Extensions::nvidia)
            set_addressing(capabilities().raw_addresses ? "raw addresses, in edited PTX"
                                                        : "OpenCL buffers");
    }

    Device(const gpu::DeviceInfo& info, Device& elder)
        : BackendDevice(info, elder),
          found_(elder.found_),
          context_(found_.handle, info.capabilities.is_gpu, needs_addresses(info)),
          timing_overhead_(elder.timing_overhead_) {}

    ~Device() override { forget_programs(); }

    std::unique_ptr<gpu::BackendDevice> open_sibling(const gpu::DeviceInfo& info) override {
        return std::make_unique<Device>(info, *this);
    }

    void calibrate_timing() { timing_overhead_ = gpu::measure_timing_overhead(*this); }

    std::shared_ptr<gpu::PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return opencl::allocate_pinned(context_, bytes);
    }
    std::shared_ptr<gpu::PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) override {
        return opencl::pin(context_, std::move(memory));
    }
    std::unique_ptr<gpu::Executable> prepare(const gpu::Plan& plan) override {
        return opencl::prepare(context_, plan, timing_overhead_);
    }
    void run(const gpu::Plan& plan) override { prepare(plan)->run(); }
    void finish() override { context_.finish(); }
    void set_mark() override {
        cl_event marker = nullptr;
        check(clEnqueueMarkerWithWaitList(context_.queue(), 0, nullptr, &marker), "marking work");
        mark_.reset(marker);
    }
    void wait_for_mark() override {
        cl_event marker = mark_.get();
        check(clWaitForEvents(1, &marker), "waiting for the device");
    }

    std::uint64_t address_of(const gpu::Memory& memory) const override {
        return context_.addresses().address_of(handle_of(memory));
    }
    std::unique_ptr<gpu::SharedLaunch> share_launches(const gpu::Plan::Launch& own) override {
        return opencl::share_launches(context_, own);
    }
    void confirm_addresses() const override { context_.confirm_addresses(); }

private:
    std::unique_ptr<gpu::Memory> try_allocate(std::size_t bytes) override {
        return opencl::try_allocate(context_, bytes);
    }
    std::shared_ptr<gpu::Program> build(const gpu::KernelSource& source) override {
        return build_program(context_, found_, source, [this] { report_failed_edit(); });
    }

    void report_failed_edit() {
        if (an_edit_failed_.exchange(true)) return;
        set_addressing("OpenCL buffers, where editing the PTX failed");
        std::fprintf(stderr,
                     "tessera: warning: the PTX of driver %s could not be edited, so launches are "
                     "slower and kernels are not cached. Run with --without raw-addresses.\n",
                     info().driver.c_str());
    }

    FoundDevice found_;
    Context context_;
    EventHandle mark_;
    double timing_overhead_ = 0;
    std::atomic<bool> an_edit_failed_ = false;
};

/// Device fission. Null if the share is the whole device, or the driver cannot split it.
/// Parts are never released: PoCL 3.1's threads still use one after its queue has finished.
cl_device_id part_of(const FoundDevice& whole, gpu::Share share) {
    const int units = whole.info.capabilities.compute_units;
    if (share.compute_units == 0 || share.compute_units >= units) return nullptr;
    // Mesa's rusticl does not even have the call.
    if (query<cl_uint>(clGetDeviceInfo, whole.handle, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
        return nullptr;
    const std::array<cl_device_partition_property, 3> equally = {CL_DEVICE_PARTITION_EQUALLY,
                                                                 share.compute_units, 0};
    std::vector<cl_device_id> ids(units);
    cl_uint count = 0;
    if (clCreateSubDevices(whole.handle, equally.data(), units, ids.data(), &count) != CL_SUCCESS) {
        return nullptr;
    }
    return ids.at(share.index % count);
}

}  // namespace

std::unique_ptr<gpu::Device> open_device(const gpu::DeviceInfo& info, gpu::Share share) {
    FoundDevice found = find_devices().at(info.id);
    found.info = info;
    if (cl_device_id part = part_of(found, share)) {
        found.handle = part;
        found.info.capabilities.compute_units = share.compute_units;
    }
    auto device = std::make_unique<Device>(found);
    device->calibrate_timing();
    return device;
}

}  // namespace tessera::opencl
