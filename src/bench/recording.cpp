#include "bench/recording.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "domain/rank_halo.h"
#include "mpi/host_transport.h"
#include "mpi/transport_choice.h"
#include "support/arithmetic.h"
#include "support/stopwatch.h"

namespace tessera::bench {
namespace {

using mpi::Leg;
using mpi::Way;
using Connections = std::deque<Recording::Connection>;

void require_same_course(bool holds) {
    if (!holds) throw std::runtime_error("the replayed rank has strayed from the recorded run");
}

class RecordingChannel final : public mpi::Channel {
public:
    RecordingChannel(std::unique_ptr<mpi::Channel> real, Recording& recording)
        : real_(std::move(real)), recording_(recording), own_(recording.channels.emplace_back()) {}

    void connect(const mpi::Parts& sent, const mpi::Parts& received,
                 std::size_t item_bytes) override {
        real_->connect(sent, received, item_bytes);
        own_.push_back({rounds_ + 1});
        bytes_ = 0;
        for (const mpi::Part& part : received)
            bytes_ = std::max(bytes_, (part.offset + part.size) * item_bytes);
    }

    void add_send(gpu::Plan& plan, const Array& from, const Array& to) override {
        real_->add_send(plan, from, to);
        to_ = to;
    }

    void add_receive(gpu::Plan& plan) override {
        real_->add_receive(plan);
        if (!recording_.keeps_messages) return;
        plan.on_host(gpu::Phase::halos, [this, to = to_] {
            to->read(own_.back().arrivals.emplace_back(bytes_).data(), 0, bytes_);
            ++rounds_;
        });
    }

    mpi::Traffic traffic() const override { return real_->traffic(); }

private:
    std::unique_ptr<mpi::Channel> real_;
    const Recording& recording_;
    Connections& own_;
    std::int64_t rounds_ = 0;
    std::size_t bytes_ = 0;
    Array to_;
};

struct RecordingTransport final : mpi::Transport {
    RecordingTransport(std::unique_ptr<mpi::Transport> of, Recording& into)
        : real(std::move(of)), recording(into) {}

    std::unique_ptr<mpi::Channel> make_channel(Purpose purpose) override {
        return std::make_unique<RecordingChannel>(real->make_channel(purpose), recording);
    }

    std::unique_ptr<mpi::Transport> real;
    Recording& recording;
};

/// Has a buffer for every round, filled in advance, and counts that are raised beyond any.
class RecordedDepot final : public mpi::Depot {
public:
    RecordedDepot(const Connections& connections, gpu::Device& device, Way shared,
                  std::size_t alignment, double& staging_seconds)
        : connections_(connections),
          device_(device),
          shared_(shared),
          alignment_(alignment),
          staging_seconds_(staging_seconds) {}

    std::vector<mpi::Link> arrange(mpi::Legs& sent, mpi::Legs& received) override {
        device_.finish();
        const Stopwatch watch;
        require_same_course(next_ < connections_.size());
        const Recording::Connection& connection = connections_[next_++];
        const std::vector<Leg*> outgoing = going(sent, {shared_, Way::staged});
        const std::vector<Leg*> incoming = going(received, {shared_, Way::staged});
        const std::size_t middle =
            line_up(outgoing, 2 * gap, alignment_, shared_ == Way::host_memory);
        const std::size_t stride = line_up_by_peer(received, middle) - middle;
        const int rounds = std::max(size_of(connection.arrivals), 1);
        make_room(middle + rounds * stride);
        for (Leg* leg : outgoing) leg->place.region = region_;
        for (Leg* leg : incoming) leg->place = {region_, leg->place.offset, stride, rounds};
        fill(incoming, connection);

        std::vector<mpi::Link> links;
        for (const int peer : peers_by(shared_, sent, received))
            links.push_back({peer, {region_, gap}, {region_, 0}});
        staging_seconds_ += watch.seconds();
        return links;
    }

private:
    static constexpr std::size_t gap = 128;

    /// With gaps, since no copy could span the memories of two real peers.
    std::size_t line_up_by_peer(mpi::Legs& received, std::size_t start) const {
        start = line_up(going(received, {Way::staged}), start, alignment_, false);
        for (Leg* leg : going(received, {shared_}))
            start = mpi::line_up({leg}, round_up(start, gap) + gap, alignment_, false);
        return start;
    }

    void make_room(std::size_t bytes) {
        if (bytes <= region_.bytes()) return;
        bytes = gpu::with_room_to_grow(bytes);
        if (shared_ == Way::device_memory) {
            region_ = {.on_device = device_.allocate(bytes)};
        } else {
            region_ = {.on_host = device_.pin(std::make_shared<SharedMemory>(bytes))};
        }
        const std::int64_t last_round = std::numeric_limits<std::int64_t>::max();
        write(std::as_bytes(std::span(&last_round, 1)), 0);
    }

    void fill(const std::vector<Leg*>& incoming, const Recording::Connection& connection) const {
        std::int64_t round = connection.first_round;
        for (const std::span<const std::byte> array : connection.arrivals) {
            for (const Leg* leg : incoming) {
                require_same_course(leg->offset + leg->bytes <= array.size());
                write(array.subspan(leg->offset, leg->bytes), leg->place.offset_in_round(round));
            }
            ++round;
        }
    }

    void write(std::span<const std::byte> bytes, std::size_t offset) const {
        if (region_.on_device) return region_.on_device->write(bytes.data(), offset, bytes.size());
        std::ranges::copy(bytes, static_cast<std::byte*>(region_.on_host->data()) + offset);
    }

    const Connections& connections_;
    gpu::Device& device_;
    Way shared_;
    std::size_t alignment_;
    double& staging_seconds_;
    std::size_t next_ = 0;
    mpi::Region region_;
};

class RecordedPeers final : public mpi::Peers {
public:
    RecordedPeers(const Recording& recording, const mpi::Communicator& among,
                  double& staging_seconds)
        : Peers(among), recording_(recording), staging_seconds_(staging_seconds) {}

    std::unique_ptr<mpi::Depot> make_depot(gpu::Device& device, Way shared,
                                           std::size_t alignment) override {
        require_same_course(next_ < recording_.channels.size());
        return std::make_unique<RecordedDepot>(recording_.channels[next_++], device, shared,
                                               alignment, staging_seconds_);
    }
    void exchange(const Messages&, const Messages&) override {}
    std::function<void()> start_exchange(const Messages&, const Messages&) override {
        return [] {};
    }
    void meet() override {}

private:
    const Recording& recording_;
    double& staging_seconds_;
    std::size_t next_ = 0;
};

using HaloAction = std::function<void(const domain::RankHalo&)>;

/// A force of nothing, which acts on the halo after every sort.
domain::MakeForce after_each_sort(const HaloAction& act) {
    struct Hook final : domain::Force {
        std::function<void()> call;
        void add_after_sort(gpu::Plan& plan) const override {
            plan.on_host(gpu::Phase::sort, call);
        }
    };
    return [act](domain::Domain& domain) {
        auto hook = std::make_unique<Hook>();
        hook->call = [act, &domain] { act(dynamic_cast<const domain::RankHalo&>(*domain.halo)); };
        return hook;
    };
}

}  // namespace

Surroundings record(Recording& recording, gpu::Device& device, const mpi::Communicator& ranks) {
    return {ranks.tapped([&](std::span<std::byte> result, const std::function<void()>& call) {
                call();
                recording.collectives.emplace_back(result.begin(), result.end());
            }),
            std::make_shared<RecordingTransport>(
                make_host_transport(device, std::make_shared<mpi::Peers>(ranks)), recording),
            after_each_sort([&](const domain::RankHalo& halo) {
                recording.exports.push_back(halo.exports.read(0, mpi::items_in(halo.outgoing)));
            })};
}

Surroundings replay(const Recording& recording, std::string_view transport, gpu::Device& device,
                    const mpi::Communicator& ranks, double& staging_seconds) {
    const auto calls = std::make_shared<std::size_t>(), sorts = std::make_shared<std::size_t>();
    return {ranks.tapped([&, calls](std::span<std::byte> result, const std::function<void()>&) {
                require_same_course(*calls < recording.collectives.size() &&
                                    recording.collectives[*calls].size() == result.size());
                std::ranges::copy(recording.collectives[(*calls)++], result.begin());
            }),
            make_transport(transport, device,
                           std::make_shared<RecordedPeers>(recording, ranks, staging_seconds)),
            after_each_sort([&, sorts](const domain::RankHalo& halo) {
                const Stopwatch watch;
                const std::vector<Export>& exports = recording.exports.at((*sorts)++);
                require_same_course(size_of(exports) == mpi::items_in(halo.outgoing));
                halo.exports.write(exports);
                staging_seconds += watch.seconds();
            })};
}

}  // namespace tessera::bench
