#include "gpu/convoy_member.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "support/arithmetic.h"

namespace tessera::gpu {
namespace {

/// Small buffers are cut from blocks, since dozens of members each ask a driver for hundreds.
constexpr std::size_t block_bytes = 1 << 20, largest_part_of_block = block_bytes / 4;
constexpr std::size_t alignment = 256;

class MemberDevice final : public Device {
public:
    MemberDevice(Convoy& convoy, int member, std::size_t staging_bytes);

    const DeviceInfo& info() const override { return convoy_.device().info(); }
    std::shared_ptr<Memory> allocate(std::size_t bytes) override;
    std::size_t peak_bytes() const override { return peak_bytes_; }

    std::shared_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return convoy_.device().allocate_pinned(bytes);
    }
    std::shared_ptr<PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) override {
        return convoy_.device().pin(std::move(memory));
    }
    std::shared_ptr<Program> compile(std::string_view file, const Constants& constants) override {
        return convoy_.device().compile_for(Launches::shared, file, constants);
    }
    std::shared_ptr<Program> compile_text(std::string_view name, std::string_view text,
                                          const Constants& constants) override {
        return convoy_.device().compile_text_for(Launches::shared, name, text, constants);
    }

    std::unique_ptr<Executable> prepare(const Plan& plan) override;
    void run(const Plan& plan) override { submit(convoy_.writer().write(plan)); }

    void finish() override {
        convoy_.wait(member_);
        mail_.used = staging_.used = 0;
    }

    void submit(std::shared_ptr<const Script> script, PhaseSeconds* seconds = nullptr) {
        convoy_.submit(member_, std::move(script), seconds);
    }

    /// It returns once it has a copy of the bytes, which later work finds in place.
    void write(const void* from, const std::shared_ptr<Slice>& to) {
        const std::size_t bytes = to->bytes();
        const DeviceRange on_device = to->part(0, bytes);
        Plan plan;
        if (const auto offset = take(mail_, bytes)) {
            std::memcpy(start_of(mail_.start) + *offset, from, bytes);
            plan.copy(Phase::output, {mailbox_, *offset, bytes}, {to, 0, bytes});
            run(plan);
        } else if (const auto place = take(staging_, bytes)) {
            std::memcpy(start_of(staging_.start) + *place, from, bytes);
            plan.upload(Phase::output, {staging_.start.memory, *place}, on_device);
            transfer(plan);
        } else {
            finish();
            on_device.memory->write(from, on_device.offset, bytes);
        }
    }

    void read(void* to, const std::shared_ptr<Slice>& from) {
        const std::size_t bytes = from->bytes();
        const DeviceRange on_device = from->part(0, bytes);
        Plan plan;
        if (const auto offset = take(mail_, bytes)) {
            plan.copy(Phase::output, {from, 0, bytes}, {mailbox_, *offset, bytes});
            run(plan);
            finish();
            std::memcpy(to, start_of(mail_.start) + *offset, bytes);
        } else if (const auto place = take(staging_, bytes)) {
            plan.download(Phase::output, on_device, {staging_.start.memory, *place});
            transfer(plan);
            finish();
            std::memcpy(to, start_of(staging_.start) + *place, bytes);
        } else {
            finish();
            on_device.memory->read(to, on_device.offset, bytes);
        }
    }

private:
    /// Page-locked memory that is filled until the member next waits.
    struct Area {
        HostRange start;
        std::size_t bytes = 0;
        std::size_t used = 0;
    };

    /// Where so many bytes may go in an area; nothing if it is too small.
    std::optional<std::size_t> take(Area& area, std::size_t bytes) {
        if (bytes > area.bytes) return {};
        if (area.used + bytes > area.bytes) finish();
        const std::size_t offset = area.used;
        area.used += round_up(bytes, smallest_allocation);
        return offset;
    }

    void transfer(Plan plan) {
        const auto script = std::make_shared<Script>();
        script->add_transfer(std::move(plan));
        submit(script);
    }

    Convoy& convoy_;
    int member_;
    Area mail_, staging_;
    std::shared_ptr<Slice> mailbox_;  // the device's side of `mail_`
    std::shared_ptr<Memory> block_;
    std::size_t used_of_block_ = 0;
    std::shared_ptr<std::atomic<std::size_t>> live_bytes_ =
        std::make_shared<std::atomic<std::size_t>>(0);
    std::size_t peak_bytes_ = 0;
};

class MemberMemory final : public Slice {
public:
    MemberMemory(MemberDevice& device, DeviceRange range, std::uint64_t address)
        : Slice(std::move(range), address), device_(device) {}

    void write(const void* from, std::size_t offset, std::size_t size) override {
        check_range(offset, size, bytes());
        if (size > 0) device_.write(from, piece(offset, size));
    }
    void read(void* to, std::size_t offset, std::size_t size) const override {
        check_range(offset, size, bytes());
        if (size > 0) device_.read(to, piece(offset, size));
    }

private:
    std::shared_ptr<Slice> piece(std::size_t offset, std::size_t size) const {
        return std::make_shared<MemberMemory>(device_, part(offset, size), start() + offset);
    }

    MemberDevice& device_;
};

class MemberExecutable final : public Executable {
public:
    MemberExecutable(MemberDevice& device, std::shared_ptr<const Script> script)
        : device_(device), script_(std::move(script)) {}

    void run() override { device_.submit(script_); }
    void run_timed(PhaseSeconds& seconds) override {
        device_.submit(script_, &seconds);
        device_.finish();
    }

private:
    MemberDevice& device_;
    std::shared_ptr<const Script> script_;
};

MemberDevice::MemberDevice(Convoy& convoy, int member, std::size_t staging_bytes)
    : convoy_(convoy),
      member_(member),
      staging_{{convoy.device().allocate_pinned(staging_bytes)}, staging_bytes} {
    const auto [on_device, on_host] = convoy.mailbox_of(member);
    mail_ = {on_host, on_device.bytes};
    mailbox_ = std::make_shared<MemberMemory>(
        *this, on_device, convoy.device().address_of(*on_device.memory) + on_device.offset);
}

std::unique_ptr<Executable> MemberDevice::prepare(const Plan& plan) {
    return std::make_unique<MemberExecutable>(*this, convoy_.writer().write(plan));
}

/// No part of a block is used twice, so every buffer starts as zeros.
std::shared_ptr<Memory> MemberDevice::allocate(std::size_t bytes) {
    BackendDevice& device = convoy_.device();
    const std::size_t size = round_up(std::max(bytes, smallest_allocation), alignment);
    DeviceRange range = {.bytes = bytes};
    if (size > largest_part_of_block) {
        range.memory = device.allocate(bytes);
    } else {
        if (!block_ || used_of_block_ + size > block_bytes) {
            block_ = device.allocate(block_bytes);
            used_of_block_ = 0;
        }
        range = {block_, used_of_block_, bytes};
        used_of_block_ += size;
    }
    peak_bytes_ = std::max(peak_bytes_, *live_bytes_ += size);
    const std::uint64_t address = device.address_of(*range.memory) + range.offset;
    return {new MemberMemory(*this, range, address),
            [live_bytes = live_bytes_, size](const Memory* freed) {
                *live_bytes -= size;
                delete freed;
            }};
}

}  // namespace

std::unique_ptr<Device> open_member(Convoy& convoy, int member, std::size_t staging_bytes) {
    return std::make_unique<MemberDevice>(convoy, member, staging_bytes);
}

}  // namespace tessera::gpu
