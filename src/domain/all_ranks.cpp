#include "domain/all_ranks.h"

#include <utility>

namespace tessera::domain {
namespace {

using gpu::Phase;

/// Beyond this, a copy of every rank's array costs more than MPI's reduction on the host.
constexpr std::size_t most_gathered_words = 1 << 19;

/// Brings every rank's item to all of them, in the order of the ranks.
std::unique_ptr<mpi::Channel> gathering_channel(const Domain& domain, std::size_t item_bytes) {
    mpi::Parts sent, received;
    for (int rank = 0; rank < domain.ranks.size(); ++rank) {
        sent.push_back({rank, 0, 1});
        received.push_back({rank, static_cast<std::size_t>(rank), 1});
    }
    auto channel = domain.transport->make_channel(mpi::Transport::Purpose::halos);
    channel->connect(sent, received, item_bytes);
    return channel;
}

}  // namespace

RankTotal::RankTotal(const Domain& domain, std::shared_ptr<gpu::Memory> words, int count)
    : RankTotal(domain, std::move(words), count, false) {}

RankTotal::RankTotal(const Domain& domain, const Sums& sums)
    : RankTotal(domain, sums.memory(), sums.count() * SUM_LIMBS, true) {}

RankTotal::RankTotal(const Domain& domain, std::shared_ptr<gpu::Memory> words, int count,
                     bool has_copies)
    : domain_(domain), words_(std::move(words)), count_(count), has_copies_(has_copies) {
    if (domain.ranks.size() == 1) return;
    program_ = domain.device.compile("domain/all_ranks.cl", {});
    own_ = {domain.device, static_cast<std::size_t>(count)};
    if (own_.size() * domain.ranks.size() > most_gathered_words) {
        staging_ = {domain.device, own_.size()};
        of_ranks_ = own_;
    } else {
        of_ranks_ = {domain.device, own_.size() * domain.ranks.size()};
        channel_ = gathering_channel(domain, own_.size() * sizeof(std::int64_t));
    }
}

void RankTotal::add_start(gpu::Plan& plan) const {
    if (!program_) return;
    plan.launch(
        Phase::halos, program_->kernel("take_own_share"), count_,
        {{"words", words_}, {"count", count_}, {"has_copies", int{has_copies_}}, {"share", own_}});
    if (channel_) channel_->add_send(plan, own_.memory(), of_ranks_.memory());
}

void RankTotal::add_finish(gpu::Plan& plan) const {
    if (!program_) return;
    if (channel_) {
        channel_->add_receive(plan);
    } else {
        plan.download(Phase::halos, own_.all(), staging_.from());
        plan.on_host(Phase::halos,
                     [staging = staging_, ranks = domain_.ranks] { ranks.sum(staging.values()); });
        plan.upload(Phase::halos, staging_.from(), own_.all());
    }
    plan.launch(Phase::halos, program_->kernel("add_up_shares"), count_,
                {{"words", words_},
                 {"count", count_},
                 {"has_copies", int{has_copies_}},
                 {"shares", of_ranks_},
                 {"share_count", channel_ ? domain_.ranks.size() : 1}});
}

CommonHalt::CommonHalt(const Domain& domain) : domain_(domain) {
    if (domain.ranks.size() == 1) return;
    program_ = domain.device.compile("domain/all_ranks.cl", {});
    of_ranks_ = {domain.device, static_cast<std::size_t>(domain.ranks.size())};
    channel_ = gathering_channel(domain, sizeof(Status));
}

void CommonHalt::add_start(gpu::Plan& plan) const {
    if (channel_) channel_->add_send(plan, domain_.status.memory(), of_ranks_.memory());
}

void CommonHalt::add_finish(gpu::Plan& plan, int step_offset) const {
    if (!channel_) return;
    channel_->add_receive(plan);
    domain_.launch(
        plan, Phase::halos, program_->kernel("halt_with_others"), 1,
        {{"of_ranks", of_ranks_}, {"ranks", domain_.ranks.size()}, {"step_offset", step_offset}});
}

}  // namespace tessera::domain
