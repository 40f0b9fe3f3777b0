#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <set>
#include <string_view>
#include <variant>
#include <vector>

#include "gpu/memory.h"
#include "gpu/program.h"

namespace tessera::gpu {

/// The rows of the timing table.
enum class Phase {
    sort,
    search,
    prune,
    pairs,
    spread,
    fft,
    solve,
    gather,
    bonded,
    update,
    halos,
    mesh_copies,  // packing and copying the mesh's messages; the table counts it among halos
    output
};
inline constexpr int phase_count = static_cast<int>(Phase::output) + 1;
std::string_view name_of(Phase phase);

/// Work in one lane runs in order, and lanes may overlap. The errand lane gives way to the main
/// one, and the side lane to both. Without priorities, the errand lane is the main one.
enum class Lane { main, side, errand };
inline constexpr int lane_count = 3;

struct DeviceRange {
    std::shared_ptr<Memory> memory;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

struct HostRange {
    std::shared_ptr<PinnedMemory> memory;
    std::size_t offset = 0;
};

using Value = std::variant<std::shared_ptr<Memory>, int, float>;

/// A kernel's argument, bound by name.
struct Argument {
    Argument(std::string_view to, int number) : name(to), value(number) {}
    Argument(std::string_view to, float number) : name(to), value(number) {}
    Argument(std::string_view to, std::shared_ptr<Memory> memory)
        : name(to), value(std::move(memory)) {}
    template <class Buffer>
    requires requires(Buffer buffer) { buffer.memory(); }
    Argument(std::string_view to, const Buffer& buffer) : name(to), value(buffer.memory()) {}

    std::string_view name;
    Value value;
};

/// Work for a device, written down once and replayed by an Executable.
class Plan {
public:
    struct Launch {
        std::shared_ptr<const Kernel> kernel;
        std::size_t groups;
        std::vector<Value> arguments;  // in the kernel's order
    };
    struct Clear {
        DeviceRange range;
    };
    struct Copy {
        DeviceRange from, to;
    };
    struct Download {
        DeviceRange from;
        HostRange to;
    };
    struct Upload {
        HostRange from;
        DeviceRange to;
    };
    struct HostAction {
        std::function<void()> call;
    };
    struct LateCopies {
        enum class Way { out, in };
        Way way;
        std::function<void(Plan&)> add;
        Plan now() const;
    };
    struct Fork {
        Lane lane;
    };
    struct Join {
        Lane lane;
    };

    struct Node {
        std::variant<Launch, Clear, Copy, Download, Upload, HostAction, LateCopies, Fork, Join>
            work;
        Phase phase;
        Lane lane;

        template <class Work>
        bool is() const {
            return std::holds_alternative<Work>(work);
        }
    };

    /// Launches at least `work_items`, in whole groups; nothing if there are none. Throws unless
    /// the arguments are exactly the kernel's parameters.
    void launch(Phase phase, const std::shared_ptr<const Kernel>& kernel, std::size_t work_items,
                const std::vector<Argument>& arguments);
    void clear(Phase phase, DeviceRange range);
    void copy(Phase phase, DeviceRange from, DeviceRange to);
    void download(Phase phase, DeviceRange from, HostRange to);
    void upload(Phase phase, HostRange from, DeviceRange to);

    /// Waits for the current lane, then runs `call` on the host. The others keep running.
    void on_host(Phase phase, std::function<void()> call);

    /// Copies whose places and sizes change from run to run. `add_copies` is asked for them each
    /// time, and nothing waits. They may overlap the lane's other work: those on the way out until
    /// the next host action, and those on the way in since the last.
    void copy_late(Phase phase, LateCopies::Way way, std::function<void(Plan&)> add_copies);

    /// The host makes this one call whenever it is about to submit the plan. Nothing waits for the
    /// device, so the plan may still be a graph.
    void set_prologue(std::function<void()> call) { prologue_ = std::move(call); }
    void run_prologue() const;

    /// What `add_work` adds goes to another lane, and starts after the main lane's work so far.
    void alongside(const std::function<void()>& add_work, Lane lane = Lane::side);

    /// Later work waits for the other lanes. The end of a plan is an implicit join.
    void join();

    /// Sets aside work that nothing needs yet, to fill a wait for other ranks.
    void postpone(Plan work) { postponed_.push_back(std::move(work)); }
    bool has_postponed_work() const { return !postponed_.empty(); }

    /// Appends the work that was postponed first.
    void take_up_postponed_work();

    /// Adds another plan's work to the current lane, and joins what that plan left running.
    void append(const Plan& other);

    /// Puts one launch in the place of so many nodes, with the last one's phase and lane.
    void replace(std::size_t first, std::size_t count, Launch launch);

    const std::vector<Node>& nodes() const { return nodes_; }

    const std::set<Lane>& unjoined_lanes() const { return busy_; }

    /// Whether it has host actions or late copies.
    bool needs_host() const;

private:
    std::vector<Node> nodes_;
    std::vector<Plan> postponed_;
    std::function<void()> prologue_;
    Lane lane_ = Lane::main;
    std::set<Lane> busy_;  // forked, and not yet joined
};

}  // namespace tessera::gpu
