#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "gpu/script.h"

namespace tessera::gpu {

/// Runs on one device that share their launches, each from a thread of its own.
///
/// What a member submits is only queued. Once every member that is at work waits for the device,
/// the last of them launches the queues: members whose next launch is of the same kernel and size
/// take it together. The rarest kernel goes first, so a member that has a search or a prune to do
/// catches up while the others wait at a kernel of every step. No member sees a difference, but for
/// the time. The threads take no lock, since waking a dozen through one costs as much as ten steps:
/// whoever launches has the convoy to itself, as all others wait.
class Convoy {
public:
    /// The device must have Capabilities::shares_launches, and no other user.
    Convoy(std::unique_ptr<Device> device, int members);

    BackendDevice& device() const { return *device_; }
    ScriptWriter& writer() { return writer_; }

    /// Memory for a member's small reads and writes. All members' cross to the device in one copy
    /// before the queues are launched, and back in one afterwards.
    struct Mailbox {
        DeviceRange on_device;
        HostRange on_host;
    };
    Mailbox mailbox_of(int member) const;

    /// Says whether a member's thread is at work, and so is worth waiting for. Whoever is at work
    /// must sooner or later wait for the device, or stop working.
    void attend(int member, bool works);

    /// With `seconds`, the script's launches are timed; it must then last until wait() returns.
    void submit(int member, std::shared_ptr<const Script> script, PhaseSeconds* seconds = nullptr);

    /// Returns when all that the member has submitted is done. A failure of the device is every
    /// member's.
    void wait(int member);

    /// How many launches the device has made, and how many the members asked for.
    std::int64_t launches_made() const { return launches_made_; }
    std::int64_t launches_served() const { return launches_served_; }

private:
    struct Member {
        struct Entry {
            std::shared_ptr<const Script> script;
            PhaseSeconds* seconds;
        };
        std::deque<Entry> queue;
        const Script::Command* next = nullptr;  // in the first script
        std::size_t commands = 0;               // that are left
        bool works = false;
        std::atomic<bool> waits = false;

        void advance();
    };
    using Members = std::vector<Member*>;

    void stand_down();
    void serve();
    void launch_queues();
    void launch_next(const Members& among);
    void transfer_next(const Members& among);
    double seconds_of_launch(const LaunchKind& kind, int rows);

    std::unique_ptr<BackendDevice> device_;
    ScriptWriter writer_;

    Mailbox mailboxes_;
    std::unique_ptr<Executable> send_mail_, fetch_mail_;

    std::vector<Member> members_;
    std::atomic<int> busy_ = 0;      // members that are at work, and do not wait
    std::atomic<int> releases_ = 0;  // changes whenever some need wait no longer
    std::exception_ptr failure_;
    std::vector<std::int64_t> table_;
    Members sharing_;
    double shortest_timing_;  // is taken for what timing itself costs
    std::int64_t launches_made_ = 0, launches_served_ = 0;
};

}  // namespace tessera::gpu
