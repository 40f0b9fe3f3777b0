#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "domain/domain.h"
#include "mesh/pipeline.h"

namespace tessera::mesh {

/// A round of messages that takes parts of one device array on every rank to parts of another, and
/// the round that takes them back. They pass through page-locked host memory.
class Route {
public:
    using Array = std::shared_ptr<gpu::Memory>;

    /// In floats. The parts of an array lie side by side from its start, in any order.
    struct Part {
        int peer = 0;
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    explicit Route(const domain::Domain& domain) : domain_(domain) {}

    /// Two ranks list the parts between them in the same order. Empty parts are dropped.
    void connect(const std::vector<Part>& near, const std::vector<Part>& far);

    std::size_t near_size() const { return near_.size; }
    std::size_t far_size() const { return far_.size; }

    void add_outward(gpu::Plan& plan, const Array& near, const Array& far) const {
        add_round(plan, near_, near, far_, far, {});
    }

    /// `afterwards` runs on the host once the messages are in, without another wait for the device.
    void add_homeward(gpu::Plan& plan, const Array& near, const Array& far,
                      const std::function<void()>& afterwards = {}) const {
        add_round(plan, far_, far, near_, near, afterwards);
    }

    /// Adds both rounds.
    void count(Traffic& traffic) const;

private:
    struct End {
        std::size_t size = 0;
        gpu::PinnedBuffer<float> staging;
        std::size_t capacity = 0;
        std::vector<domain::Communicator::Message> messages;
    };

    void lay_out(End& end, const std::vector<Part>& parts) const;
    void add_round(gpu::Plan& plan, const End& source, const Array& from, const End& target,
                   const Array& to, const std::function<void()>& afterwards) const;

    const domain::Domain& domain_;
    End near_, far_;
};

/// What to allocate for an array that changes its size a little at every search.
constexpr std::size_t with_room_to_grow(std::size_t size) {
    return size + size / 8;
}

}  // namespace tessera::mesh
