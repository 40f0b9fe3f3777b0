#include "mpi/transport_choice.h"

#include <algorithm>
#include <cstdlib>

#include "mpi/every_rank.h"
#include "mpi/host_transport.h"
#include "mpi/mailbox_transport.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::mpi {
namespace {

constexpr std::string_view device_mailboxes = transport_names[0],
                           host_mailboxes = transport_names[1], device_mpi = transport_names[2],
                           host_mpi = transport_names[3];

/// What the ranks have, the same on all of them.
struct Circumstances {
    bool has_mailboxes, has_device_addresses, mpi_takes_addresses, is_one_node, has_own_gpus;

    Circumstances(gpu::Device& device, const Communicator& ranks) {
        const auto on_all = [&](bool holds) { return !ranks.any(!holds); };
        has_mailboxes = on_all(device.capabilities().has_mailboxes);
        has_device_addresses = on_all(device.allocate(1)->address() != nullptr);
        mpi_takes_addresses = on_all(ranks.takes_cuda_memory());
        bool shares_memory = ranks.size() <= MOST_MAILBOX_RANKS;
        for (int peer = 0; peer < ranks.size(); ++peer)
            shares_memory = shares_memory && ranks.shares_memory_with(peer);
        is_one_node = on_all(shares_memory);
        const std::string& card = device.info().card_uuid;
        const std::vector<std::string> cards = texts_of_every_rank(ranks, card);
        has_own_gpus = on_all(device.capabilities().is_gpu && std::ranges::count(cards, card) == 1);
    }

    /// Empty if the transport can be tried.
    std::string obstacle_to(std::string_view name) const {
        if (name == host_mpi) return "";
        if (name != host_mailboxes && !has_device_addresses) return "it needs CUDA on every rank";
        if (name == device_mpi) return mpi_takes_addresses ? "" : "MPI takes no device memory";
        if (!has_mailboxes) return "it needs CUDA on every rank";
        return is_one_node ? ""
                           : format("it needs at most {} ranks that share a node's memory",
                                    int{MOST_MAILBOX_RANKS});
    }

    /// A waiting kernel keeps its whole turn on a shared card: 2.2 ms a round on an H100.
    bool favour(std::string_view name) const {
        return obstacle_to(name).empty() && (has_own_gpus || !name.ends_with("mailboxes"));
    }
};

/// Throws, on every rank, what went wrong on any.
std::unique_ptr<Transport> tried_transport(std::string_view name, gpu::Device& device,
                                           const Communicator& ranks) {
    auto transport = make_transport(name, device, std::make_shared<Peers>(ranks));
    auto* mailboxes = dynamic_cast<MailboxTransport*>(transport.get());
    if (mailboxes != nullptr) mailboxes->set_on_trial(true);
    if (ranks.any(!carries_pattern(*transport, device, ranks.rank(), ranks.size())))
        throw std::runtime_error("a test pattern did not arrive whole");
    if (mailboxes != nullptr) mailboxes->set_on_trial(false);
    return transport;
}

std::unique_ptr<Transport> named_transport(std::string_view name, gpu::Device& device,
                                           const Communicator& ranks) {
    if (std::ranges::count(transport_names, name) == 0) {
        throw InputError(format("TESSERA_TRANSPORT must be {}, {}, {} or {}, not '{}'",
                                device_mailboxes, host_mailboxes, device_mpi, host_mpi, name));
    }
    const std::string obstacle = Circumstances(device, ranks).obstacle_to(name);
    if (!obstacle.empty())
        throw InputError(format("TESSERA_TRANSPORT={} cannot be used: {}", name, obstacle));
    return tried_transport(name, device, ranks);
}

}  // namespace

std::unique_ptr<Transport> make_transport(std::string_view name, gpu::Device& device,
                                          std::shared_ptr<Peers> peers) {
    if (name == device_mpi || name == host_mpi)
        return make_host_transport(device, std::move(peers), name == device_mpi);
    return std::make_unique<MailboxTransport>(
        device, std::move(peers), name == device_mailboxes ? Way::device_memory : Way::host_memory);
}

std::unique_ptr<Transport> choose_transport(gpu::Device& device, const Communicator& ranks) {
    const char* variable = std::getenv("TESSERA_TRANSPORT");
    const std::string wish =
        texts_of_every_rank(ranks, variable != nullptr ? variable : "").front();
    if (!wish.empty()) return named_transport(wish, device, ranks);

    const Circumstances circumstances(device, ranks);
    std::string failures;
    for (const std::string_view name : transport_names) {
        if (!circumstances.favour(name)) continue;
        try {
            std::unique_ptr<Transport> transport = tried_transport(name, device, ranks);
            transport->description += failures;
            return transport;
        } catch (const std::runtime_error& error) {
            failures += format("; {} failed: {}", name, error.what());
        }
    }
    throw std::runtime_error("the ranks cannot exchange messages" + failures);
}

// Each round has its own values, so that a mailbox which is read too early or from a cache fails.
// The parts are long enough to go through shared memory, and end on no round number.
bool carries_pattern(Transport& transport, gpu::Device& device, int rank, int rank_count) {
    constexpr int rounds = 4, words = 5003;
    const auto pattern = [&](int round, int sender, int receiver, int word) {
        return static_cast<int>(
            2654435761U *
            (((round * rank_count + sender) * 1U * rank_count + receiver) * words + word + 1));
    };
    Parts parts;
    for (int peer = 0; peer < rank_count; ++peer)
        parts.push_back({peer, std::size_t{words} * peer, words});
    const std::unique_ptr<Channel> channel = transport.make_channel(Transport::Purpose::halos);
    channel->connect(parts, parts, sizeof(int));

    gpu::Plan plan;
    std::vector<std::pair<gpu::Buffer<int>, std::vector<int>>> arrivals;
    for (int round = 0; round < rounds; ++round) {
        std::vector<int> sent, expected;
        for (int index = 0; index < rank_count * words; ++index) {
            sent.push_back(pattern(round, rank, index / words, index % words));
            expected.push_back(pattern(round, index / words, rank, index % words));
        }
        const gpu::Buffer<int> from(device, sent), to(device, sent.size());
        channel->add_round(plan, from.memory(), to.memory());
        arrivals.emplace_back(to, expected);
    }
    device.run(plan);
    device.finish();
    return std::ranges::all_of(arrivals,
                               [](const auto& each) { return each.first.read() == each.second; });
}

}  // namespace tessera::mpi
