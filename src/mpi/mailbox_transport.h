#pragma once

#include <atomic>

#include "gpu/buffer.h"
#include "mpi/peers.h"
#include "mpi/watchdog.h"

namespace tessera::mpi {

#include "kernels/mpi/records.h"

/// A transport within a node, in which kernels write into mailboxes and wait for their peers. A
/// plan then needs no host, and may be a graph of many steps.
class MailboxTransport final : public Transport {
public:
    /// The mailboxes are in the receiver's device memory or in the sender's host memory.
    MailboxTransport(gpu::Device& device, std::shared_ptr<Peers> peers, Way way);

    std::unique_ptr<Channel> make_channel(Purpose purpose) override;
    bool needs_host() const override { return false; }

    /// While on trial, a wait that lasts too long returns with whatever is in the mailbox.
    /// Otherwise it ends the process, so that nothing is ever computed from stale messages.
    void set_on_trial(bool is_on_trial) { is_on_trial_ = is_on_trial; }

private:
    class MailboxChannel;

    Watchdog::Waits present_waits() const;

    gpu::Device& device_;
    std::shared_ptr<Peers> peers_;
    Way way_;
    std::shared_ptr<gpu::Program> program_;
    gpu::PinnedBuffer<MailWatch> watch_;
    std::atomic<bool> is_on_trial_ = false;
    Watchdog watchdog_;
};

}  // namespace tessera::mpi
