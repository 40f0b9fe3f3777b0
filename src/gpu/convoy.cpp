#include "gpu/convoy.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/arithmetic.h"
#include "support/stopwatch.h"
#include "support/waiting.h"

namespace tessera::gpu {
namespace {

/// A member that waits for no more commands than this is on an errand, such as a look at its lists.
/// It is served while the others stand still, so that it rejoins them at the step where it left.
constexpr std::size_t longest_errand = 64;

constexpr std::size_t mailbox_bytes = 8192;

std::unique_ptr<BackendDevice> as_backend(std::unique_ptr<Device> device) {
    return std::unique_ptr<BackendDevice>(&dynamic_cast<BackendDevice&>(*device.release()));
}

/// Transfers go first, and then the rarest kernel.
auto turn_of(const Script::Command& command) {
    return std::pair(command.kind ? command.kind->frequency.load() : 0,
                     command.kind ? command.kind->index : 0);
}

}  // namespace

void Convoy::Member::advance() {
    --commands;
    if (next++ != &queue.front().script->commands.back()) return;
    queue.pop_front();
    next = queue.empty() ? nullptr : queue.front().script->commands.data();
}

Convoy::Convoy(std::unique_ptr<Device> device, int members)
    : device_(as_backend(std::move(device))),
      writer_(*device_),
      members_(members),
      shortest_timing_(std::numeric_limits<double>::infinity()) {
    const std::size_t bytes = members * mailbox_bytes;
    mailboxes_ = {{device_->allocate(bytes), 0, bytes}, {device_->allocate_pinned(bytes)}};
    Plan send, fetch;
    send.upload(Phase::output, mailboxes_.on_host, mailboxes_.on_device);
    fetch.download(Phase::output, mailboxes_.on_device, mailboxes_.on_host);
    send_mail_ = device_->prepare(send);
    fetch_mail_ = device_->prepare(fetch);
}

Convoy::Mailbox Convoy::mailbox_of(int member) const {
    const std::size_t offset = member * mailbox_bytes;
    return {{mailboxes_.on_device.memory, offset, mailbox_bytes},
            {mailboxes_.on_host.memory, offset}};
}

void Convoy::attend(int member, bool works) {
    members_[member].works = works;
    if (works) {
        ++busy_;
    } else {
        stand_down();
    }
}

void Convoy::submit(int member, std::shared_ptr<const Script> script, PhaseSeconds* seconds) {
    if (script->commands.empty()) return;
    Member& own = members_[member];
    if (own.queue.empty()) own.next = script->commands.data();
    own.commands += script->commands.size();
    own.queue.push_back({std::move(script), seconds});
}

void Convoy::wait(int member) {
    Member& own = members_[member];
    if (own.commands > 0 && !failure_) {
        const bool works = own.works;
        if (!works) attend(member, true);
        own.waits = true;
        stand_down();
        for (int seen = releases_; own.waits; seen = releases_) wait_for_change(releases_, seen);
        if (!works) attend(member, false);
    }
    if (failure_) std::rethrow_exception(failure_);
}

void Convoy::stand_down() {
    const auto waits = [](const Member& member) { return member.waits.load(); };
    if (--busy_ == 0 && std::ranges::any_of(members_, waits)) serve();
}

/// Releases at least one member.
void Convoy::serve() {
    try {
        send_mail_->run();
        launch_queues();
        fetch_mail_->run();
        device_->finish();
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
    Members released;
    for (Member& member : members_) {
        if (member.waits && (member.commands == 0 || failure_)) released.push_back(&member);
    }
    busy_ += size_of(released);
    for (Member* member : released) member->waits = false;
    ++releases_;
    releases_.notify_all();
}

void Convoy::launch_queues() {
    device_->confirm_addresses();
    const auto waiting_for_at_most = [&](std::size_t commands) {
        Members found;
        for (Member& member : members_) {
            if (member.waits && member.commands <= commands) found.push_back(&member);
        }
        return found;
    };
    const auto is_done = [](const Member* member) { return member->commands == 0; };
    if (waiting_for_at_most(longest_errand).empty()) {
        const Members all = waiting_for_at_most(std::numeric_limits<std::size_t>::max());
        while (std::ranges::none_of(all, is_done)) launch_next(all);
    }
    const Members nearly_done = waiting_for_at_most(longest_errand);
    while (!std::ranges::all_of(nearly_done, is_done)) launch_next(nearly_done);
}

void Convoy::launch_next(const Members& among) {
    const Script::Command* first = nullptr;
    for (const Member* member : among) {
        if (member->next && (!first || turn_of(*member->next) < turn_of(*first)))
            first = member->next;
    }
    if (!first->kind) return transfer_next(among);

    const LaunchKind& kind = *first->kind;
    const auto phase = static_cast<int>(first->phase);
    const std::size_t width = kind.kernel->parameters.size();
    table_.resize(rows_in_table(width) * width);
    sharing_.clear();
    bool is_timed = false;
    for (Member* member : among) {
        if (!member->next || member->next->kind != &kind) continue;
        const Member::Entry& entry = member->queue.front();
        std::copy_n(&entry.script->arguments[member->next->first_argument], width,
                    &table_[sharing_.size() * width]);
        is_timed |= entry.seconds != nullptr;
        sharing_.push_back(member);
        if (size_of(sharing_) == rows_in_table(width)) break;
    }
    const int rows = size_of(sharing_);
    const double seconds = is_timed ? seconds_of_launch(kind, rows) : 0;
    if (!is_timed) kind.launch->submit(kind.groups, rows, table_);
    ++launches_made_;
    launches_served_ += rows;
    for (Member* member : sharing_) {
        if (PhaseSeconds* timed = member->queue.front().seconds) (*timed)[phase] += seconds / rows;
        member->advance();
    }
}

double Convoy::seconds_of_launch(const LaunchKind& kind, int rows) {
    device_->finish();
    const Stopwatch watch;
    kind.launch->submit(kind.groups, rows, table_);
    device_->finish();
    const double seconds = watch.seconds();
    shortest_timing_ = std::min(shortest_timing_, seconds);
    return seconds - shortest_timing_;
}

void Convoy::transfer_next(const Members& among) {
    Plan plan;
    for (Member* member : among) {
        while (member->next && !member->next->kind) {
            plan.append(member->queue.front().script->transfers[member->next->first_argument]);
            member->advance();
        }
    }
    device_->run(plan);
}

}  // namespace tessera::gpu
