#include "gpu/backend.h"

#include <algorithm>
#include <bit>

#include "support/format.h"
#include "support/host.h"
#include "support/stopwatch.h"

namespace tessera::gpu {
namespace {

double mebibytes(std::size_t bytes) {
    return static_cast<double>(bytes) / (1 << 20);
}

}  // namespace

CompileError::CompileError(const std::string& program, const std::string& device,
                           const std::string& log)
    : std::runtime_error(format("{} does not compile for {}:\n{}", program, device, log)) {}

std::uint32_t bits_of(const Value& number) {
    const auto* integer = std::get_if<int>(&number);
    return integer != nullptr ? *integer : std::bit_cast<std::uint32_t>(std::get<float>(number));
}

double time_action(const Plan::HostAction& action) {
    const Stopwatch watch;
    action.call();
    return watch.seconds();
}

BackendProgram::BackendProgram(const KernelSource& source, const DeviceInfo& device)
    : name_(source.name), device_(device), signatures_(source.signatures) {}

std::shared_ptr<const Kernel> BackendProgram::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const auto signature = signatures_.find(name);
    const Loaded loaded = signature == signatures_.end() ? Loaded{} : load(signature->first);
    if (!loaded.kernel) throw std::runtime_error(format("{} has no kernel {}", name_, name));
    const int max_group_size = std::min(loaded.max_group_size, device_.capabilities.max_group_size);
    if (loaded.kernel->group_size > max_group_size) {
        throw std::runtime_error(
            format("kernel {} in {} needs groups of {} work-items, but {} allows it {}", name,
                   name_, loaded.kernel->group_size, device_.name, max_group_size));
    }
    if (loaded.kernel->local_memory > device_.capabilities.local_memory) {
        throw std::runtime_error(
            format("kernel {} in {} needs {} bytes of local memory, but {} has {}", name, name_,
                   loaded.kernel->local_memory, device_.name, device_.capabilities.local_memory));
    }
    loaded.kernel->name = name;
    static_cast<Signature&>(*loaded.kernel) = signature->second;
    return kernels_.emplace(name, loaded.kernel).first->second;
}

BackendDevice::BackendDevice(DeviceInfo info, Prelude prelude)
    : info_(std::move(info)), prelude_(std::move(prelude)) {}

BackendDevice::BackendDevice(DeviceInfo info, BackendDevice& elder)
    : info_(std::move(info)), elder_(&elder) {}

std::unique_ptr<BackendDevice> BackendDevice::open_sibling(const DeviceInfo& /*info*/) {
    throw std::logic_error(format("{} cannot be shared", info_.name));
}

std::uint64_t BackendDevice::address_of(const Memory& /*memory*/) const {
    throw std::logic_error(format("{} tells no addresses", info_.name));
}

std::unique_ptr<SharedLaunch> BackendDevice::share_launches(const Plan::Launch& /*own_arguments*/) {
    throw std::logic_error(format("{} cannot share launches", info_.name));
}

void BackendDevice::forget_programs() {
    embedded_programs_.clear();
    programs_.clear();
}

std::shared_ptr<Memory> BackendDevice::allocate(std::size_t bytes) {
    std::unique_ptr<Memory> memory = try_allocate(bytes);
    if (!memory) {
        const std::string room =
            info_.shares_host_memory
                ? format(", and the host can give {}", memory_text(available_host_bytes()))
                : "";
        throw OutOfMemory(format(
            "out of device memory on {}: {:.1f} MiB more are needed, beside the {:.1f} MiB that "
            "this rank holds; the device has {:.0f} MiB{}",
            info_.name, mebibytes(bytes), mebibytes(*live_bytes_),
            mebibytes(info_.capabilities.global_memory), room));
    }
    peak_bytes_ = std::max(peak_bytes_.load(), *live_bytes_ += bytes);
    return {memory.release(), [live_bytes = live_bytes_, bytes](const Memory* freed) {
                *live_bytes -= bytes;
                delete freed;
            }};
}

std::shared_ptr<Program> BackendDevice::compile_for(Launches launches, std::string_view file,
                                                    const Constants& constants) {
    if (elder_) return elder_->compile_for(launches, file, constants);
    const std::string path = format("kernels/{}", file);
    const std::string key =
        format("{} {} {}", path, launches == Launches::shared, constants.definitions());
    const std::lock_guard lock(programs_mutex_);
    std::shared_ptr<Program>& program = embedded_programs_[key];
    if (!program) program = compile_text_for(launches, path, embedded_file(path), constants);
    return program;
}

std::shared_ptr<Program> BackendDevice::compile_text_for(Launches launches, std::string_view name,
                                                         std::string_view text,
                                                         const Constants& constants) {
    if (elder_) return elder_->compile_text_for(launches, name, text, constants);
    const KernelSource source = assemble(prelude_, name, text, constants, launches);
    const std::lock_guard lock(programs_mutex_);
    std::shared_ptr<Program>& program = programs_[source.text];
    if (!program) program = build(source);
    return program;
}

}  // namespace tessera::gpu
