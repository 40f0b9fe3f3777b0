#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "gpu/device.h"

namespace tessera::mpi {

/// What a rank receives from others in one step.
struct Traffic {
    std::size_t bytes = 0;
    int messages = 0;

    Traffic operator+(const Traffic& other) const {
        return {bytes + other.bytes, messages + other.messages};
    }
};

/// So many items of an array, from an offset on, for or from one rank.
struct Part {
    int peer = 0;  // may be this rank
    std::size_t offset = 0;
    std::size_t size = 0;
};
using Parts = std::vector<Part>;

/// A one-way pattern of messages, such as the positions of a halo. In each round it copies parts of
/// a device array on every rank into an array on other ranks. Every rank makes every call, for all
/// its channels in the same order.
class Channel {
public:
    using Array = std::shared_ptr<gpu::Memory>;

    virtual ~Channel() = default;

    /// Two ranks list the parts between them in the same order, and at most two each way. Items are
    /// whole words. It waits for the device, and plans that were recorded before stay valid.
    virtual void connect(const Parts& sent, const Parts& received, std::size_t item_bytes) = 0;

    // A round is these two, in one plan. In between, `from` must keep its values, `to` must be left
    // alone, and other channels may send and receive.
    virtual void add_send(gpu::Plan& plan, const Array& from, const Array& to) = 0;
    virtual void add_receive(gpu::Plan& plan) = 0;

    void add_round(gpu::Plan& plan, const Array& from, const Array& to) {
        add_send(plan, from, to);
        add_receive(plan);
    }

    /// What a round brings here.
    virtual Traffic traffic() const = 0;
};

/// Carries the messages between the ranks' devices. It must outlive its channels.
class Transport {
public:
    /// The row of the timing table that a channel's time is booked to.
    enum class Purpose { halos, mesh };

    virtual ~Transport() = default;

    virtual std::unique_ptr<Channel> make_channel(Purpose purpose) = 0;

    /// Otherwise the devices wait for each other, and channels may do so in different lanes.
    virtual bool needs_host() const { return true; }

    /// How the bytes travel, for the log.
    std::string description;
};

inline gpu::Phase phase_of(Transport::Purpose purpose) {
    return purpose == Transport::Purpose::mesh ? gpu::Phase::mesh_copies : gpu::Phase::halos;
}

}  // namespace tessera::mpi
