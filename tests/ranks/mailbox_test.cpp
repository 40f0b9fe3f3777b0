// The mailboxes' protocol with true concurrency: each rank is a thread with queues of its own.
#include <barrier>
#include <cstdlib>
#include <future>

#include "gpu/selection.h"
#include "mpi/cores.h"
#include "mpi/mailbox_transport.h"
#include "mpi/transport_choice.h"
#include "testing/devices.h"

namespace tessera::mpi {
namespace {

constexpr int most_ranks = 3;
constexpr std::size_t buffer_bytes = 32 << 10, counter_bytes = 128;

/// One memory has a count and two buffers for every sender and receiver.
class CommonDepot final : public Depot {
public:
    static constexpr std::size_t bytes_per_pair = counter_bytes + 2 * buffer_bytes;

    CommonDepot(Region region, int rank) : region_(std::move(region)), rank_(rank) {}

    std::vector<Link> arrange(Legs& sent, Legs& received) override {
        for (Leg& leg : sent) leg.place = place(rank_, leg.peer, counter_bytes);
        for (Leg& leg : received) leg.place = place(leg.peer, rank_, counter_bytes);
        std::vector<Link> links;
        for (const int peer :
             peers_by(region_.on_device ? Way::device_memory : Way::host_memory, sent, received))
            links.push_back({peer, place(rank_, peer, 0), place(peer, rank_, 0)});
        return links;
    }

private:
    Place place(int sender, int receiver, std::size_t offset) const {
        return {region_, (sender * most_ranks + receiver) * bytes_per_pair + offset, buffer_bytes,
                2};
    }

    Region region_;
    int rank_;
};

struct Threads final : Peers {
    Threads(Region in, int as, std::barrier<>& at)
        : Peers({}), region(std::move(in)), rank(as), meeting(at) {}

    std::unique_ptr<Depot> make_depot(gpu::Device&, Way, std::size_t) override {
        return std::make_unique<CommonDepot>(region, rank);
    }
    void meet() override { meeting.arrive_and_wait(); }
    int own_rank() const override { return rank; }

    Region region;
    int rank;
    std::barrier<>& meeting;
};

constexpr const char* kernels = R"(
INLINE uint mixed(uint n) {
    n = (n ^ (n >> 16)) * 0x7feb352du;
    n = (n ^ (n >> 15)) * 0x846ca68bu;
    return n ^ (n >> 16);
}
INLINE int value_of(int round, int sender, int word) {
    return (int)mixed(mixed(4u * (uint)round + (uint)sender) + (uint)word);
}
// Mostly not at all, and now and then for several rounds' time. The tally keeps the loop alive.
INLINE void dawdle(uint seed, GLOBAL int* tally) {
    uint n = mixed(seed);
    for (uint left = n % 16 == 0 ? n / 16 % 2048 : n % 32; left > 0; --left) n = mixed(n);
    if (n == 0) tally[2] = 1;
}
KERNEL(128)
void write_values(GLOBAL int* values, int words, int rank, GLOBAL int* tally, int offset) {
    const int round = tally[0] + offset;
    dawdle((uint)value_of(round, rank, -1), tally);
    if (global_id() < words) values[global_id()] = value_of(round, rank, global_id());
}
KERNEL(1)
void wait_a_while(int rank, GLOBAL int* tally, int offset) {
    dawdle((uint)value_of(tally[0] + offset, rank, -2), tally);
}
KERNEL(128)
void check_values(GLOBAL const int* values, int words, int sender, GLOBAL int* tally, int offset) {
    if (global_id() < words && values[global_id()] != value_of(tally[0] + offset, sender, global_id()))
        atomic_add_int(&tally[1], 1);
}
KERNEL(1)
void count_rounds(GLOBAL int* tally, int rounds) { tally[0] += rounds; }
)";

class Mailboxes : public testing::DeviceTest {
protected:
    void SetUp() override {
        DeviceTest::SetUp();
        if (IsSkipped()) return;
        if (!device().capabilities().has_mailboxes || allowed_cores().size() < 2)
            GTEST_SKIP() << "needs a device with mailboxes, and two cores";
    }

    /// A CPU has no more ranks than cores, since one that waits keeps its core.
    static int rank_count() { return device().capabilities().is_gpu ? most_ranks : 2; }

    static std::vector<Way> ways() {
        if (device().allocate(1)->address() == nullptr) return {Way::host_memory};
        return {Way::device_memory, Way::host_memory};
    }

    using Work = std::function<void(gpu::Device&, MailboxTransport&, int rank)>;

    static void on_threads(Way way, const Work& work) {
        constexpr std::size_t bytes = CommonDepot::bytes_per_pair * most_ranks * most_ranks;
        Region region;
        if (way == Way::device_memory) region.on_device = device().allocate(bytes);
        if (way == Way::host_memory) region.on_host = device().allocate_pinned(bytes);
        device().finish();
        const int units = std::max(device().capabilities().compute_units / most_ranks, 1);
        std::barrier meeting(rank_count());
        std::vector<std::future<void>> ranks;
        for (int rank = 0; rank < rank_count(); ++rank) {
            ranks.push_back(std::async(std::launch::async, [&, rank] {
                const auto own = gpu::open_sibling(device(), units);
                MailboxTransport transport(*own, std::make_shared<Threads>(region, rank, meeting),
                                           way);
                work(*own, transport, rank);
            }));
        }
        for (std::future<void>& rank : ranks) rank.get();
    }
};
ON_DEVICES(Mailboxes, testing::Target::cpu, testing::Target::cuda);

// Messages go round a ring, so only the counts keep a sender from overtaking its receiver.
// TESSERA_MAILBOX_ROUNDS asks for a longer trial.
TEST_P(Mailboxes, LoseNoValueUnderRandomDelays) {
    constexpr int words = 3001, rounds_in_plan = 100;
    const char* wish = std::getenv("TESSERA_MAILBOX_ROUNDS");
    const int plans = wish != nullptr ? std::stoi(wish) / rounds_in_plan : 3;
    const auto program = device().compile_text("rounds.cl", kernels, {});
    for (const Way way : ways()) {
        on_threads(way, [&](gpu::Device& own, MailboxTransport& transport, int rank) {
            const int next = (rank + 1) % rank_count(),
                      last = (rank + rank_count() - 1) % rank_count();
            const auto channel = transport.make_channel(Transport::Purpose::halos);
            channel->connect({{next, 0, words}}, {{last, 0, words}}, sizeof(int));
            const gpu::Buffer<int> from(own, words), to(own, words), tally(own, 3);
            gpu::Plan plan;
            const auto launch = [&](const char* kernel, int items,
                                    const std::vector<gpu::Argument>& with) {
                plan.launch(gpu::Phase::halos, program->kernel(kernel), items, with);
            };
            for (int offset = 0; offset < rounds_in_plan; ++offset) {
                launch("write_values", words,
                       {{"values", from},
                        {"words", words},
                        {"rank", rank},
                        {"tally", tally},
                        {"offset", offset}});
                channel->add_send(plan, from.memory(), to.memory());
                launch("wait_a_while", 1, {{"rank", rank}, {"tally", tally}, {"offset", offset}});
                channel->add_receive(plan);
                launch("check_values", words,
                       {{"values", to},
                        {"words", words},
                        {"sender", last},
                        {"tally", tally},
                        {"offset", offset}});
            }
            launch("count_rounds", 1, {{"tally", tally}, {"rounds", rounds_in_plan}});
            EXPECT_FALSE(plan.needs_host());
            const auto rounds = own.prepare(plan);
            for (int run = 0; run < plans; ++run) rounds->run();
            EXPECT_EQ(tally.read_one(0), plans * rounds_in_plan);
            EXPECT_EQ(tally.read_one(1), 0) << "wrong values";
        });
    }
}

TEST_P(Mailboxes, FailTheirTrialIfAPeerIsNeverHeard) {
    setenv("TESSERA_PATIENCE", "1", 1);
    std::barrier alone(1);
    const Region region = {
        .on_host = device().allocate_pinned(CommonDepot::bytes_per_pair * 2 * most_ranks)};
    MailboxTransport transport(device(), std::make_shared<Threads>(region, 0, alone),
                               Way::host_memory);
    unsetenv("TESSERA_PATIENCE");
    transport.set_on_trial(true);
    EXPECT_FALSE(carries_pattern(transport, device(), 0, 2));
}

}  // namespace
}  // namespace tessera::mpi
