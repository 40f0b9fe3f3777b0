#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "gpu/device.h"
#include "gpu/kernel_source.h"
#include "gpu/shared_launch.h"

// What the backends have in common. Stages have no need of this file.
namespace tessera::gpu {

class CompileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    CompileError(const std::string& program, const std::string& device, const std::string& log);
};

/// Neither API has empty buffers.
inline constexpr std::size_t smallest_allocation = 16;

inline char* start_of(const HostRange& range) {
    return static_cast<char*>(range.memory->data()) + range.offset;
}

/// The bits of an argument that is a number.
std::uint32_t bits_of(const Value& number);

/// Calls a plan's host action, and returns the seconds it took.
double time_action(const Plan::HostAction& action);

/// Shared memory as plans take it. A backend's subclass locks the pages.
class SharedPages : public PinnedMemory {
public:
    explicit SharedPages(std::shared_ptr<SharedMemory> memory) : memory_(std::move(memory)) {}
    void* data() const final { return memory_->data(); }
    std::size_t bytes() const final { return memory_->bytes(); }

private:
    std::shared_ptr<SharedMemory> memory_;
};

/// A program that loads each kernel once, and attaches the kernel's signature.
class BackendProgram : public Program {
public:
    BackendProgram(const KernelSource& source, const DeviceInfo& device);
    std::shared_ptr<const Kernel> kernel(std::string_view name) final;

protected:
    struct Loaded {
        std::shared_ptr<Kernel> kernel;  // with its sizes; null if the program lacks it
        int max_group_size = 0;          // what the device allows this kernel
    };
    virtual Loaded load(const std::string& name) = 0;

private:
    std::mutex mutex_;
    std::string name_;
    const DeviceInfo& device_;
    decltype(KernelSource::signatures) signatures_;
    std::map<std::string, std::shared_ptr<const Kernel>, std::less<>> kernels_;
};

/// A device that assembles sources, builds each source once, and counts its memory. Any thread may
/// compile and allocate.
class BackendDevice : public Device {
public:
    const DeviceInfo& info() const final { return info_; }

    std::shared_ptr<Memory> allocate(std::size_t bytes) final;
    std::size_t peak_bytes() const final { return peak_bytes_; }

    std::shared_ptr<Program> compile(std::string_view file, const Constants& constants) final {
        return compile_for(Launches::own, file, constants);
    }
    std::shared_ptr<Program> compile_text(std::string_view name, std::string_view text,
                                          const Constants& constants) final {
        return compile_text_for(Launches::own, name, text, constants);
    }
    std::shared_ptr<Program> compile_for(Launches launches, std::string_view file,
                                         const Constants& constants);
    std::shared_ptr<Program> compile_text_for(Launches launches, std::string_view name,
                                              std::string_view text, const Constants& constants);

    /// As gpu::open_sibling().
    virtual std::unique_ptr<BackendDevice> open_sibling(const DeviceInfo& info);

    // For a device with Capabilities::shares_launches.
    virtual std::uint64_t address_of(const Memory& memory) const;
    virtual std::unique_ptr<SharedLaunch> share_launches(const Plan::Launch& own_arguments);

    /// Throws if the driver has moved a buffer since address_of() told its place.
    virtual void confirm_addresses() const {}

protected:
    BackendDevice(DeviceInfo info, Prelude prelude);

    /// For a sibling, which leaves compiling to the device that was opened first.
    BackendDevice(DeviceInfo info, BackendDevice& elder);

    /// For a device whose programs must go before its context.
    void forget_programs();

    void set_addressing(std::string text) { info_.addressing = std::move(text); }

    /// Null if the device is full.
    virtual std::unique_ptr<Memory> try_allocate(std::size_t bytes) = 0;
    virtual std::shared_ptr<Program> build(const KernelSource& source) = 0;

private:
    DeviceInfo info_;
    Prelude prelude_;
    BackendDevice* elder_ = nullptr;

    std::recursive_mutex programs_mutex_;
    std::map<std::string, std::shared_ptr<Program>> programs_;           // by source
    std::map<std::string, std::shared_ptr<Program>> embedded_programs_;  // by file and constants

    using Count = std::atomic<std::size_t>;
    std::shared_ptr<Count> live_bytes_ = std::make_shared<Count>(0);
    Count peak_bytes_ = 0;
};

}  // namespace tessera::gpu
