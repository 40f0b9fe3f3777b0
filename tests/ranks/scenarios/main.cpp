// What the tests of this folder start under mpirun: `rank_scenarios NAME`.

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "gpu/buffer.h"
#include "mpi/placement.h"
#include "mpi/session.h"
#include "mpi/transport_choice.h"
#include "support/errors.h"

namespace {

using namespace tessera;
using mpi::Communicator;

void expect(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(std::string("wrong: ") + what);
}

void reduce(const Communicator& ranks) {
    const int size = ranks.size();
    std::vector<double> reals = {0.5, 1.0 * ranks.rank()};
    ranks.sum(reals);
    expect(reals == std::vector{0.5 * size, 0.5 * size * (size - 1)}, "sum of doubles");
    std::vector<std::int64_t> large = {(std::int64_t{1} << 40) + ranks.rank()};
    ranks.maximum(large);
    ranks.sum(large);
    expect(large[0] == size * ((std::int64_t{1} << 40) + size - 1), "maximum and sum of integers");
    expect(ranks.any(ranks.rank() == size - 1) && !ranks.any(false), "any");
    int word = ranks.rank();
    ranks.broadcast(std::as_writable_bytes(std::span(&word, 1)), size - 1);
    expect(word == size - 1, "broadcast");
}

void collect(const Communicator& ranks) {
    std::vector<std::vector<std::byte>> parts;
    std::vector<int> to_send, to_receive;
    for (int peer = 0; peer < ranks.size(); ++peer) {
        parts.emplace_back(peer, static_cast<std::byte>(peer));
        to_send.push_back(10 * ranks.rank() + peer);
        to_receive.push_back(10 * peer + ranks.rank());
    }
    expect(ranks.all_gather(parts[ranks.rank()]) == parts, "all_gather");
    const auto gathered = ranks.gather(parts[ranks.rank()]);
    expect(ranks.is_root() ? gathered == parts : gathered.empty(), "gather");
    expect(ranks.all_to_all(to_send) == to_receive, "all_to_all");
}

void pass_round(const Communicator& ranks) {
    const int next = (ranks.rank() + 1) % ranks.size();
    const int previous = (ranks.rank() + ranks.size() - 1) % ranks.size();
    const auto message = [](int from, int which) {  // too long for MPI to send at once
        return std::vector<std::byte>(1 << 20, static_cast<std::byte>(10 * from + which));
    };
    auto first = message(ranks.rank(), 1), second = message(ranks.rank(), 2), own = message(0, 3);
    auto got_first = message(0, 0), got_second = got_first, got_own = got_first;
    ranks.exchange({{next, first}, {next, second}, {ranks.rank(), own}},
                   {{previous, got_first}, {previous, got_second}, {ranks.rank(), got_own}});
    expect(got_first == message(previous, 1) && got_second == message(previous, 2), "exchange");
    expect(got_own == own, "exchange with oneself");
}

void communicate(const Communicator& world) {
    const Communicator half = world.split(world.rank() % 2);
    expect(half.rank() == world.rank() / 2, "split");
    expect(half.shares_memory_with(0) == world.shares_memory_with(world.rank() % 2), "neighbours");
    expect(world.on_this_node().size() == world.size(), "on_this_node");
    for (const Communicator& ranks : {world, half}) {
        reduce(ranks);
        collect(ranks);
        pass_round(ranks);
    }
    if (world.is_root()) std::printf("%d ranks agree\n", world.size());
}

void compute_on_own_device(const Communicator& world) {
    const mpi::Placement placement = mpi::place({.backend = "opencl"}, world);
    gpu::Device& device = *placement.device;
    const char* text = "KERNEL(8) void count(GLOBAL int* out) { out[global_id()] = global_id(); }";
    std::vector<int> expected(4096);
    std::iota(expected.begin(), expected.end(), 0);
    const gpu::Buffer<int> out(device, expected.size());
    gpu::Plan plan;
    plan.launch(gpu::Phase::sort, device.compile_text("count.cl", text, {})->kernel("count"),
                out.size(), {{"out", out}});
    device.run(plan);
    expect(out.read() == expected, "a kernel's result");
    if (world.is_root()) std::fputs(placement.map.c_str(), stdout);
    std::printf("compute units: %d\n", device.capabilities().compute_units);
}

/// In pieces too small for a look at the free memory. Only for a process under `ulimit -v`.
void fill_memory(const Communicator& world) {
    const mpi::Placement placement = mpi::place({.backend = "opencl"}, world);
    std::vector<gpu::Buffer<char>> pieces;
    while (pieces.size() < 128) pieces.emplace_back(*placement.device, 30 << 20);
}

/// The last rank ends at once, and tells as it exits what the wait for the first has cost it.
void outlast(const Communicator& world) {
    static std::clock_t at_end;
    if (world.is_root()) return std::this_thread::sleep_for(std::chrono::seconds(2));
    at_end = std::clock();
    std::atexit([] { std::puts(std::clock() - at_end < CLOCKS_PER_SEC ? "slept" : "spun"); });
}

/// The last rank is alive, but its device sends nothing.
void stall_mailbox(const Communicator& world) {
    const mpi::Placement placement = mpi::place({}, world);
    const auto transport = mpi::choose_transport(*placement.device, world);
    const auto channel = transport->make_channel(mpi::Transport::Purpose::halos);
    const mpi::Parts parts = {{1 - world.rank(), 0, 1}};
    channel->connect(parts, parts, sizeof(int));
    const gpu::Buffer<int> from(*placement.device, 1), to(*placement.device, 1);
    gpu::Plan plan;
    channel->add_round(plan, from.memory(), to.memory());
    world.is_root() ? placement.device->run(plan) : plan.run_prologue();
    placement.device->finish();
    world.barrier();
    std::puts("went on");
}

void wait_for_everyone(const Communicator& world) {
    world.any(true);
}

const std::map<std::string, void (*)(const Communicator&)> scenarios = {
    {"communicate", communicate},
    {"compute", compute_on_own_device},
    {"outlast", outlast},
    {"fill-memory", fill_memory},
    {"drivers", [](const Communicator&) { std::puts(std::getenv("OCL_ICD_FILENAMES")); }},
    {"all-fail", [](const Communicator&) { throw InputError("planted"); }},
    {"others-fail",
     [](const Communicator& world) {
         if (!world.is_root()) throw std::runtime_error("planted");
         wait_for_everyone(world);
     }},
    {"last-fails-as-others-end",
     [](const Communicator& world) {
         if (world.rank() == world.size() - 1) throw InputError("planted");
     }},
    {"stalled-mailbox", stall_mailbox},
    {"one-is-busy",
     [](const Communicator& world) {
         if (world.rank() == 1) std::this_thread::sleep_for(std::chrono::seconds(2));
         wait_for_everyone(world);
     }},
    {"one-is-stopped",
     [](const Communicator& world) {
         if (world.rank() == 1) std::raise(SIGSTOP);
         wait_for_everyone(world);
     }},
    {"one-is-killed", [](const Communicator& world) {
         if (world.rank() == 1) std::raise(SIGKILL);
         wait_for_everyone(world);
     }}};

}  // namespace

int main(int /*count*/, char** arguments) {
    mpi::Session session;
    try {
        session.call_the_roll();
        scenarios.at(arguments[1])(mpi::Session::world());
        return 0;
    } catch (const std::exception& error) {
        const int status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
        return session.fail(status, [&] { std::fprintf(stderr, "error: %s\n", error.what()); });
    }
}
