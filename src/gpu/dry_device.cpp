#include "gpu/dry_device.h"

#include <algorithm>

namespace tessera::gpu {
namespace {

class HostMemory final : public Memory, public PinnedMemory {
public:
    explicit HostMemory(std::size_t bytes)
        : data_(std::make_unique<char[]>(bytes)), bytes_(bytes) {}

    void* data() const override { return data_.get(); }
    std::size_t bytes() const override { return bytes_; }

    void write(const void* from, std::size_t offset, std::size_t size) override {
        check_range(offset, size, bytes_);
        std::copy_n(static_cast<const char*>(from), size, data_.get() + offset);
    }
    void read(void* to, std::size_t offset, std::size_t size) const override {
        check_range(offset, size, bytes_);
        std::copy_n(data_.get() + offset, size, static_cast<char*>(to));
    }

private:
    std::unique_ptr<char[]> data_;
    std::size_t bytes_;
};

class Nothing final : public Executable {
public:
    void run() override {}
    void run_timed(PhaseSeconds& /*seconds*/) override {}
};

class DryProgram final : public BackendProgram {
public:
    DryProgram(const KernelSource& source, const DeviceInfo& device,
               std::function<int(const std::string&)> group_size)
        : BackendProgram(source, device),
          group_size_(std::move(group_size)),
          limit_(device.capabilities.max_group_size) {}

private:
    Loaded load(const std::string& name) override {
        auto kernel = std::make_shared<Kernel>();
        kernel->group_size = group_size_(name);
        return kernel->group_size > 0 ? Loaded{kernel, limit_} : Loaded{};
    }

    std::function<int(const std::string&)> group_size_;
    int limit_;
};

}  // namespace

std::shared_ptr<PinnedMemory> DryDevice::allocate_pinned(std::size_t bytes) {
    return std::make_shared<HostMemory>(bytes);
}

std::unique_ptr<Executable> DryDevice::prepare(const Plan& /*plan*/) {
    return std::make_unique<Nothing>();
}

std::shared_ptr<Program> DryDevice::dry_program(
    const KernelSource& source, std::function<int(const std::string&)> group_size) const {
    return std::make_shared<DryProgram>(source, info(), std::move(group_size));
}

std::unique_ptr<Memory> DryDevice::try_allocate(std::size_t bytes) {
    return std::make_unique<HostMemory>(bytes);
}

}  // namespace tessera::gpu
