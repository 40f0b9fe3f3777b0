#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <shared_mutex>
#include <vector>

#include "gpu/backend.h"

// Plans in the form in which a Convoy launches them.
namespace tessera::gpu {

/// A part of a device's allocation. It is all the memory that a script can use.
class Slice : public Memory {
public:
    Slice(DeviceRange range, std::uint64_t start) : range_(std::move(range)), start_(start) {}

    std::size_t bytes() const final { return range_.bytes; }
    std::uint64_t start() const { return start_; }  // its address on the device

    /// The same bytes, as the device knows them.
    DeviceRange part(std::size_t offset, std::size_t size) const {
        return {range_.memory, range_.offset + offset, size};
    }

private:
    DeviceRange range_;
    std::uint64_t start_;
};

/// The launches that can be made as one.
struct LaunchKind {
    std::shared_ptr<const Kernel> kernel;
    std::size_t groups = 0;
    SharedLaunch* launch = nullptr;
    int index = 0;                   // in the order of their first use
    std::atomic<int> frequency = 0;  // the most that one script has of them
};

/// A plan in one lane.
struct Script {
    struct Command {
        LaunchKind* kind;            // null for a transfer
        std::size_t first_argument;  // or the transfer's index
        Phase phase;
    };
    std::vector<Command> commands;
    std::vector<std::int64_t> arguments;  // as in a row of a shared launch's table
    std::vector<Plan> transfers;          // of one node each, for the device itself
    Plan source;                          // keeps the buffers alive

    void add_transfer(Plan plan);
};

/// Turns plans into scripts, on any thread.
class ScriptWriter {
public:
    explicit ScriptWriter(BackendDevice& device);

    /// The plan's buffers must be slices, and its kernels compiled for shared launches. It may have
    /// no host action.
    std::shared_ptr<const Script> write(const Plan& plan);

private:
    struct Adder;

    LaunchKind& kind_of(const std::shared_ptr<const Kernel>& kernel, std::size_t groups);

    BackendDevice& device_;
    std::shared_ptr<Memory> origin_;  // what every pointer parameter holds
    std::uint64_t origin_address_;
    std::shared_ptr<const Kernel> clear_words_, copy_words_;

    std::shared_mutex mutex_;
    std::map<const Kernel*, std::unique_ptr<SharedLaunch>> launches_;
    std::map<std::pair<const Kernel*, std::size_t>, LaunchKind> kinds_;
};

}  // namespace tessera::gpu
