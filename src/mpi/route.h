#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "gpu/device.h"
#include "mpi/communicator.h"
#include "mpi/message_clock.h"

namespace tessera::mpi {

/// What a rank sends to others in one step.
struct Traffic {
    std::size_t bytes = 0;
    int messages = 0;
};

/// Takes parts of a device array on every rank, the near end, to parts of another, the far end,
/// and back.
///
/// If MPI takes the device memory of every rank, it carries the bytes directly. Otherwise two ranks
/// of a node copy to and from the same page-locked host memory, and MPI only tells whose turn it
/// is. Between nodes it carries the bytes from one such memory to another.
class Route {
public:
    using Array = std::shared_ptr<gpu::Memory>;

    /// In items. The parts of an array lie side by side from its start, in any order.
    struct Part {
        int peer = 0;
        std::size_t offset = 0;
        std::size_t size = 0;
    };
    using Parts = std::vector<Part>;

    /// Whose time it is booked to.
    enum class Purpose { halos, mesh };

    /// Every rank must make it.
    Route(gpu::Device& device, Communicator ranks, Purpose purpose);

    /// Two ranks list the parts between them in the same order, and call this together. Empty parts
    /// are dropped. Plans that were recorded before must not be used again.
    void connect(const Parts& near, const Parts& far, std::size_t item_bytes);

    std::size_t near_size() const { return near_.items; }
    std::size_t far_size() const { return far_.items; }

    // These two must take turns, beginning outward. Each takes up some of the plan's postponed
    // work while its messages travel. `afterwards` runs on the host once they are in, without
    // another wait for the device.
    void add_outward(gpu::Plan& plan, const Array& near, const Array& far,
                     const std::function<void()>& afterwards = {}) const;
    void add_homeward(gpu::Plan& plan, const Array& near, const Array& far,
                      const std::function<void()>& afterwards = {}) const;

    // Each of these is a whole trip, with nothing carried the other way.
    void add_delivery(gpu::Plan& plan, const Array& near, const Array& far) const;
    void add_collection(gpu::Plan& plan, const Array& near, const Array& far) const;

    /// Adds a trip there and back.
    void count(Traffic& traffic) const;

    /// For the log.
    std::string_view transport() const;

private:
    enum class Way { on_device, shared, direct, staged };

    struct Leg {
        int peer;
        Way way;
        std::size_t offset, bytes;
        gpu::HostRange place;  // if it is shared or staged
    };

    struct End {
        std::size_t items = 0;
        std::vector<Leg> legs;
        std::shared_ptr<gpu::PinnedMemory> staging;
    };

    struct Mapping {
        SharedMemory::Name name;
        std::shared_ptr<gpu::PinnedMemory> memory;
    };

    Way way_to(int peer) const;
    void lay_out(End& end, const Parts& parts, std::size_t item_bytes) const;
    void share_places();

    static std::vector<Leg> host_copies(const End& end);
    static std::vector<Communicator::Message> notices(const End& end);
    static std::vector<Communicator::Message> messages(const End& end, const Array& array);
    void add_round(gpu::Plan& plan, const End& source, const Array& from, const End& target,
                   const Array& to, const std::function<void()>& afterwards) const;
    void add_exchange(gpu::Plan& plan, const std::vector<Communicator::Message>& sends,
                      const std::vector<Communicator::Message>& receives,
                      const std::function<void()>& afterwards) const;
    void add_empty_round(gpu::Plan& plan, const End& source, const End& target) const;

    gpu::Device& device_;
    Communicator ranks_;
    MessageClock::Account account_;
    gpu::Phase copying_;
    bool is_direct_;
    End near_, far_;
    Mapping own_;                      // for the shared legs of the near end
    std::map<int, Mapping> of_peers_;  // for those of the far end
};

}  // namespace tessera::mpi
