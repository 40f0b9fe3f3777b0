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

/// What a rank receives from others in one step.
struct Traffic {
    std::size_t bytes = 0;
    int messages = 0;
};

/// A fixed pattern of messages, such as a halo exchange. It copies parts of a device array on each
/// rank (the near end) to parts of another array on other ranks (the far end), and back.
///
/// Device-aware MPI carries the bytes directly, if every rank has it. Otherwise two ranks of a node
/// copy through the same page-locked host memory, and empty MPI messages synchronise them. Between
/// nodes, MPI carries the bytes from one host staging buffer to another.
class Route {
public:
    using Array = std::shared_ptr<gpu::Memory>;

    /// Offset and size count items. The parts of an array lie side by side from its start, in any
    /// order. If nothing travels homeward, near parts may instead be one and the same: that is then
    /// written once for all its readers.
    struct Part {
        int peer = 0;
        std::size_t offset = 0;
        std::size_t size = 0;
    };
    using Parts = std::vector<Part>;

    /// The row of the timing table that the route's time is booked to.
    enum class Purpose { halos, mesh };

    /// Every rank must construct the route.
    Route(gpu::Device& device, Communicator ranks, Purpose purpose);

    /// Two ranks list the parts between them in the same order, and call this together. Empty parts
    /// are dropped. Plans that were recorded before must not be used again.
    void connect(const Parts& near, const Parts& far, std::size_t item_bytes);

    std::size_t near_size() const { return near_.items; }
    std::size_t far_size() const { return far_.items; }

    // Outward and homeward copies must alternate, beginning outward. Each takes up some of the
    // plan's postponed work while its messages travel. `afterwards` runs on the host once the
    // messages have arrived, without another wait for the device.
    void add_outward(gpu::Plan& plan, const Array& near, const Array& far,
                     const std::function<void()>& afterwards = {}) const;
    void add_homeward(gpu::Plan& plan, const Array& near, const Array& far,
                      const std::function<void()>& afterwards = {}) const;

    // One-way copies, near to far and far to near, which need not alternate.
    void add_delivery(gpu::Plan& plan, const Array& near, const Array& far) const;
    void add_collection(gpu::Plan& plan, const Array& near, const Array& far) const;

    /// Stands in for the homeward copy where nothing travels back. It may come at any time before
    /// the next outward copy, and costs least when the devices are idle.
    void add_wait_for_readers(gpu::Plan& plan) const { add_empty_round(plan, far_, near_); }

    /// Adds the messages of one outward and one homeward copy to `traffic`.
    void count(Traffic& traffic) const;
    void count_outward(Traffic& traffic) const { count(far_, traffic); }

    /// How the bytes travel, for the log.
    std::string_view transport() const;

private:
    enum class Way { on_device, shared, direct, staged };

    struct Leg {
        int peer;
        Way way;
        std::size_t offset, bytes;
        gpu::HostRange place;  // in host memory, for a shared or staged leg
        bool repeats = false;  // an earlier leg has the same bytes, in the same place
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

    static std::size_t place_legs(End& end, Way way);
    static void count(const End& end, Traffic& traffic);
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
    std::map<int, Mapping> of_peers_;  // for the shared legs of the far end
};

}  // namespace tessera::mpi
