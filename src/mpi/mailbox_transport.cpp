#include "mpi/mailbox_transport.h"

#include <algorithm>
#include <utility>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::mpi {
namespace {

constexpr std::size_t word = sizeof(int), bytes_per_work_item = 16, groups_per_unit = 2;

std::int64_t in_words(std::size_t bytes) {
    return static_cast<std::int64_t>(bytes / word);
}

/// Returns their number. What is there once for several readers is written once.
int list_mail(const Legs& legs, std::span<Mail> table) {
    std::vector<Mail> all;
    for (const Leg& leg : legs) {
        if (leg.way == Way::own) continue;
        const Mail mail = {leg.place.region.address(leg.place.offset),
                           static_cast<std::int64_t>(leg.place.stride), in_words(leg.offset),
                           static_cast<int>(in_words(leg.bytes)), leg.place.buffers};
        if (all.empty() || all.back().address != mail.address) all.push_back(mail);
    }
    if (all.size() > table.size()) throw std::logic_error("a channel has too many parts");
    std::ranges::copy(all, table.begin());
    return size_of(all);
}

}  // namespace

class MailboxTransport::MailboxChannel final : public Channel {
public:
    MailboxChannel(const MailboxTransport& transport, Purpose purpose)
        : transport_(transport),
          phase_(phase_of(purpose)),
          depot_(transport.peers_->make_depot(transport.device_, transport.way_, MAIL_ALIGNMENT)),
          table_(transport.device_, 1),
          last_round_(transport.device_, 1) {}

    void connect(const Parts& sent, const Parts& received, std::size_t item_bytes) override {
        const auto way_to = [&](int peer, std::size_t /*bytes*/) {
            return peer == transport_.peers_->own_rank() ? Way::own : transport_.way_;
        };
        Legs outgoing = legs_of(sent, item_bytes, way_to);
        Legs incoming = legs_of(received, item_bytes, way_to);
        const std::vector<Link> links = depot_->arrange(outgoing, incoming);
        traffic_ = traffic_of(incoming);

        MailTable table = {.watch = Region{.on_host = transport_.watch_.from().memory}.address(0)};
        table.sent_count = list_mail(outgoing, table.sent);
        table.received_count = list_mail(incoming, table.received);
        const std::vector<Leg*> targets = going(incoming, {Way::own});
        for (const Leg* leg : going(outgoing, {Way::own})) {
            const OwnMail mail = {in_words(leg->offset),
                                  in_words(targets.at(table.own_count)->offset),
                                  in_words(leg->bytes)};
            table.own[table.own_count++] = mail;
        }
        for (const auto& [peer, raised, awaited] : links) {
            table.counters[table.peer_count++] = {raised.region.address(raised.offset),
                                                  awaited.region.address(awaited.offset), peer};
        }
        table_.write_one(table);
    }

    void add_send(gpu::Plan& plan, const Array& from, const Array& to) override {
        // The time limit is for devices. A host may take long to compile or to write a file.
        plan.set_prologue([peers = transport_.peers_] { peers->meet(); });
        to_ = to;
        const std::size_t items = work_items(std::max(from->bytes(), to->bytes()));
        launch(plan, "send_mail", items, {{"from", from}, {"to", to_}});
        if (takes_several_groups(items)) launch(plan, "announce_mail", 1, {});
    }

    void add_receive(gpu::Plan& plan) override {
        const std::size_t items = work_items(to_->bytes());
        if (takes_several_groups(items)) launch(plan, "await_mail", 1, {});
        launch(plan, "receive_mail", items, {{"to", to_}});
        to_ = {};
    }

    Traffic traffic() const override { return traffic_; }

private:
    std::size_t work_items(std::size_t bytes) const {
        const std::size_t units = transport_.device_.capabilities().compute_units;
        return std::min<std::size_t>(1 + bytes / bytes_per_work_item,
                                     groups_per_unit * units * MAIL_GROUP_SIZE);
    }

    /// On an H200 a round takes 150 us if every work-group polls host memory.
    static bool takes_several_groups(std::size_t work_items) {
        return work_items > MAIL_GROUP_SIZE;
    }

    void launch(gpu::Plan& plan, const char* name, std::size_t work_items,
                std::vector<gpu::Argument> arguments) const {
        arguments.insert(arguments.end(), {{"table", table_}, {"last_round", last_round_}});
        plan.launch(phase_, transport_.program_->kernel(name), work_items, arguments);
    }

    const MailboxTransport& transport_;
    gpu::Phase phase_;
    std::unique_ptr<Depot> depot_;
    gpu::Buffer<MailTable> table_;
    gpu::Buffer<std::int64_t> last_round_;  // that was sent
    Traffic traffic_;
    Array to_;  // while a round is being recorded
};

MailboxTransport::MailboxTransport(gpu::Device& device, std::shared_ptr<Peers> peers, Way way)
    : device_(device),
      peers_(std::move(peers)),
      way_(way),
      program_(device.compile("mpi/mailboxes.cl", {})),
      watch_(device, 1),
      watchdog_([this] { return present_waits(); },
                [this](const std::string& complaint) {
                    if (!is_on_trial_) abandon_run(complaint);
                    std::atomic_ref(watch_.values().front().gives_up) = 1;
                }) {
    description = way == Way::device_memory ? "mailboxes in device memory, joined by CUDA IPC"
                                            : "mailboxes in shared page-locked host memory";
}

std::unique_ptr<Channel> MailboxTransport::make_channel(Purpose purpose) {
    return std::make_unique<MailboxChannel>(*this, purpose);
}

Watchdog::Waits MailboxTransport::present_waits() const {
    Watchdog::Waits waits;
    for (int peer = 0; peer < MOST_MAILBOX_RANKS; ++peer) {
        const std::int64_t round = std::atomic_ref(watch_.values().front().awaited_round[peer]);
        if (round == 0) continue;
        waits.emplace(format("the mailbox of rank {} has had no message from rank {}",
                             peers_->own_rank(), peer),
                      round);
    }
    return waits;
}

}  // namespace tessera::mpi
