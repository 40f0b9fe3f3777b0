#include "mpi/communicator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "mpi/message_clock.h"
#include "mpi/mpi_handle.h"
#include "support/arithmetic.h"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace tessera::mpi {
namespace {

using BytesByRank = std::vector<std::vector<std::byte>>;

template <class T>
void reduce(MPI_Comm ranks, std::span<T> values, MPI_Datatype type, MPI_Op operation) {
    MessageClock::book(&MessageSeconds::waiting, [&] {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), size_of(values), type, operation, ranks);
    });
}

using Messages = std::vector<Communicator::Message>;
using Requests = std::vector<MPI_Request>;

/// `call` is MPI_Isend or MPI_Irecv.
Requests post(auto call, MPI_Comm ranks, const Messages& messages) {
    Requests requests;
    for (const auto& [peer, bytes] : messages) {
        call(bytes.data(), size_of(bytes), MPI_BYTE, peer, 0, ranks, &requests.emplace_back());
    }
    return requests;
}

void complete(Requests requests) {
    MPI_Waitall(size_of(requests), requests.data(), MPI_STATUSES_IGNORE);
}

/// Receives only once every peer has sent, which tells waiting from the moving of bytes.
void exchange_timed(MPI_Comm ranks, const Messages& sends, const Messages& receives) {
    const Requests sent = post(MPI_Isend, ranks, sends);
    MessageClock::book(&MessageSeconds::waiting, [&] {
        for (const auto& message : receives) MPI_Probe(message.peer, 0, ranks, MPI_STATUS_IGNORE);
    });
    complete(post(MPI_Irecv, ranks, receives));
    MessageClock::book(&MessageSeconds::waiting, [&] { complete(sent); });
}

std::vector<int> all_sizes(MPI_Comm ranks, int rank_count, int size) {
    std::vector<int> sizes(rank_count);
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, ranks);
    return sizes;
}

}  // namespace

Communicator::Communicator() = default;

Communicator::Communicator(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
    MPI_Comm_rank(handle_->ranks, &rank_);
    MPI_Comm_size(handle_->ranks, &size_);
}

Communicator Communicator::tapped(Tap tap) const {
    Communicator same = *this;
    same.tap_ = std::move(tap);
    return same;
}

template <class T>
void Communicator::collective(std::span<T> result, const std::function<void()>& call) const {
    if (size_ > 1) tap_ ? tap_(std::as_writable_bytes(result), call) : call();
}

void Communicator::sum(std::span<double> values) const {
    collective(values, [&] { reduce(handle_->ranks, values, MPI_DOUBLE, MPI_SUM); });
}

void Communicator::sum(std::span<std::int64_t> values) const {
    collective(values, [&] { reduce(handle_->ranks, values, MPI_INT64_T, MPI_SUM); });
}

void Communicator::maximum(std::span<std::int64_t> values) const {
    collective(values, [&] { reduce(handle_->ranks, values, MPI_INT64_T, MPI_MAX); });
}

bool Communicator::any(bool value) const {
    std::int64_t flag = value ? 1 : 0;
    maximum({&flag, 1});
    return flag != 0;
}

void Communicator::broadcast(std::span<std::byte> bytes, int from) const {
    collective(bytes,
               [&] { MPI_Bcast(bytes.data(), size_of(bytes), MPI_BYTE, from, handle_->ranks); });
}

BytesByRank Communicator::gather(std::span<const std::byte> bytes) const {
    if (size_ == 1) return {{bytes.begin(), bytes.end()}};
    const std::vector<int> sizes = all_sizes(handle_->ranks, size_, size_of(bytes));
    if (!is_root()) {
        MPI_Send(bytes.data(), size_of(bytes), MPI_BYTE, 0, 0, handle_->ranks);
        return {};
    }
    BytesByRank parts = {{bytes.begin(), bytes.end()}};
    for (int peer = 1; peer < size_; ++peer) {
        MPI_Recv(parts.emplace_back(sizes[peer]).data(), sizes[peer], MPI_BYTE, peer, 0,
                 handle_->ranks, MPI_STATUS_IGNORE);
    }
    return parts;
}

BytesByRank Communicator::all_gather(std::span<const std::byte> bytes) const {
    if (size_ == 1) return {{bytes.begin(), bytes.end()}};
    std::vector<int> sizes(size_), starts(size_ + 1);
    collective(std::span(sizes), [&] {
        std::ranges::copy(all_sizes(handle_->ranks, size_, size_of(bytes)), sizes.begin());
    });
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    std::vector<std::byte> joined(starts.back());
    collective(std::span(joined), [&] {
        MPI_Allgatherv(bytes.data(), size_of(bytes), MPI_BYTE, joined.data(), sizes.data(),
                       starts.data(), MPI_BYTE, handle_->ranks);
    });
    BytesByRank parts;
    for (int peer = 0; peer < size_; ++peer)
        parts.emplace_back(joined.begin() + starts[peer], joined.begin() + starts[peer + 1]);
    return parts;
}

std::vector<int> Communicator::all_to_all(const std::vector<int>& counts) const {
    std::vector<int> received = counts;
    collective(std::span(received), [&] {
        MPI_Alltoall(counts.data(), 1, MPI_INT, received.data(), 1, MPI_INT, handle_->ranks);
    });
    return received;
}

void Communicator::exchange(const std::vector<Message>& sends,
                            const std::vector<Message>& receives) const {
    if (handle_ && MessageClock::is_running())
        return exchange_timed(handle_->ranks, sends, receives);
    start_exchange(sends, receives)();
}

std::function<void()> Communicator::start_exchange(const std::vector<Message>& sends,
                                                   const std::vector<Message>& receives) const {
    if (!handle_) {
        for (int k = 0; k < size_of(sends); ++k)
            std::ranges::copy(sends[k].bytes, receives.at(k).bytes.begin());
        return [] {};
    }
    const Requests received = post(MPI_Irecv, handle_->ranks, receives);
    return [received, sent = post(MPI_Isend, handle_->ranks, sends)] {
        MessageClock::book(&MessageSeconds::waiting, [&] {
            complete(sent);
            complete(received);
        });
    };
}

bool Communicator::shares_memory_with(int peer) const {
    return handle_ && std::ranges::binary_search(handle_->neighbours, peer);
}

bool Communicator::takes_cuda_memory() const {
#if defined(OMPI_HAVE_MPI_EXT_CUDA)
    return handle_ && MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

Communicator Communicator::split(int colour) const {
    if (size_ == 1) return *this;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(handle_->ranks, colour, rank_, &part);
    const auto handle = std::make_shared<Handle>(part);
    Communicator members(handle);
    std::vector<int> former_ranks(members.size());
    MPI_Allgather(&rank_, 1, MPI_INT, former_ranks.data(), 1, MPI_INT, part);
    for (int peer = 0; peer < members.size(); ++peer) {
        if (shares_memory_with(former_ranks[peer])) handle->neighbours.push_back(peer);
    }
    return members;
}

Communicator Communicator::on_this_node() const {
    if (size_ == 1) return *this;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split_type(handle_->ranks, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
    return Communicator(std::make_shared<Handle>(part));
}

}  // namespace tessera::mpi
