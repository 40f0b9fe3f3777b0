// Device selection: opens a device, and loads its programs.

#include "cuda/backend.h"
#include "cuda/compiler.h"
#include "cuda/execution.h"
#include "cuda/platform.h"
#include "gpu/backend.h"
#include "gpu/background_build.h"
#include "gpu/timing_overhead.h"

namespace tessera::cuda {
namespace {

class Program final : public gpu::BackendProgram {
public:
    Program(const Context& context, const gpu::KernelSource& source, const gpu::DeviceInfo& device,
            int architecture)
        : BackendProgram(source, device),
          context_(context),
          binary_(gpu::build_in_background([=] { return Binary(source, architecture); })) {}

private:
    void load_module() {
        CUmodule module = nullptr;
        check(DRIVER(cuModuleLoadData)(&module, binary_.get().cubin()), "loading a program");
        module_.reset(module, [&context = context_](CUmodule unused) {
            context.settle();
            DRIVER(cuModuleUnload)(unused);
        });
    }

    Loaded load(const std::string& name) override {
        auto kernel = std::make_shared<Kernel>();
        kernel->group_size = binary_.get().group_size(name);
        if (kernel->group_size == 0) return {};
        context_.activate();
        if (!module_) load_module();
        kernel->module = module_;
        check(DRIVER(cuModuleGetFunction)(&kernel->function, module_.get(), name.c_str()),
              "loading a kernel");
        const auto ask = [&](CUfunction_attribute attribute) {
            int value = 0;
            check(DRIVER(cuFuncGetAttribute)(&value, attribute, kernel->function),
                  "loading a kernel");
            return value;
        };
        kernel->local_memory = ask(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        return {kernel, ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
    }

    const Context& context_;
    std::shared_future<Binary> binary_;
    std::shared_ptr<std::remove_pointer_t<CUmodule>> module_;
};

class Device final : public gpu::BackendDevice {
public:
    Device(const gpu::DeviceInfo& info, const FoundDevice& found)
        : BackendDevice(info, prelude_for(info)),
          found_(found),
          context_(found.handle, found.architecture) {}
    Device(const gpu::DeviceInfo& info, Device& elder)
        : BackendDevice(info, elder),
          found_(elder.found_),
          context_(found_.handle, found_.architecture),
          timing_overhead_(elder.timing_overhead_) {}
    ~Device() override { forget_programs(); }

    std::unique_ptr<gpu::BackendDevice> open_sibling(const gpu::DeviceInfo& info) override {
        return std::make_unique<Device>(info, *this);
    }

    void calibrate_timing() { timing_overhead_ = gpu::measure_timing_overhead(*this); }

    std::shared_ptr<gpu::PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return cuda::allocate_pinned(context_, bytes);
    }
    std::shared_ptr<gpu::PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) override {
        return cuda::pin(context_, std::move(memory));
    }
    gpu::MemoryName name_for_peers(const gpu::Memory& memory) override {
        return cuda::name_for_peers(context_, memory);
    }
    std::shared_ptr<gpu::Memory> map_from_peer(const gpu::MemoryName& name,
                                               std::size_t bytes) override {
        return cuda::map_from_peer(context_, name, bytes);
    }
    std::unique_ptr<gpu::Executable> prepare(const gpu::Plan& plan) override {
        return cuda::prepare(context_, plan, timing_overhead_);
    }
    void run(const gpu::Plan& plan) override { submit(context_, plan); }
    void finish() override { context_.finish(); }
    void set_mark() override {
        context_.activate();
        if (!mark_) mark_ = make_event(CU_EVENT_DISABLE_TIMING);
        check(DRIVER(cuEventRecord)(mark_.get(), context_.stream()), "marking work");
    }
    void wait_for_mark() override {
        check(DRIVER(cuEventSynchronize)(mark_.get()), "waiting for the device");
    }

    std::uint64_t address_of(const gpu::Memory& memory) const override {
        return cuda::address_of(memory);
    }
    std::unique_ptr<gpu::SharedLaunch> share_launches(const gpu::Plan::Launch& own) override {
        return cuda::share_launches(context_, own);
    }

private:
    std::unique_ptr<gpu::Memory> try_allocate(std::size_t bytes) override {
        return cuda::try_allocate(context_, bytes);
    }
    std::shared_ptr<gpu::Program> build(const gpu::KernelSource& source) override {
        return std::make_shared<Program>(context_, source, info(), found_.architecture);
    }

    FoundDevice found_;
    Context context_;
    Handle<CUevent> mark_;
    double timing_overhead_ = 0;
};

}  // namespace

std::unique_ptr<gpu::Device> open_device(const gpu::DeviceInfo& info, gpu::Share /*of a CPU*/) {
    auto device = std::make_unique<Device>(info, find_devices().at(info.id));
    device->calibrate_timing();
    return device;
}

}  // namespace tessera::cuda
