#include "run/replicas.h"

#include <algorithm>
#include <new>
#include <sstream>

#include "mpi/cores.h"
#include "mpi/every_rank.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::run {
namespace {

constexpr char mark_of_bad_input = 'i', mark_of_failure = 'f';

char mark_of(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const InputError&) {
        return mark_of_bad_input;
    } catch (const std::exception&) {
        return mark_of_failure;
    }
}

}  // namespace

std::string message_of(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const std::bad_alloc&) {
        return "out of host memory";
    } catch (const std::exception& other) {
        return other.what();
    }
}

Replicas::Replicas(std::vector<std::string> names, const mpi::Communicator& world)
    : names_(std::move(names)), world_(world) {
    for (int replica = 0; replica < count(); ++replica) {
        if (std::ranges::count(ranks_of(replica), world.rank()) > 0) local_.push_back(replica);
    }
    if (count() == 1) {
        ranks_ = world;
    } else if (count() < world.size()) {
        ranks_ = world.split(local_.front());
    }
    work_with(size_of(mpi::allowed_cores()));
}

std::vector<int> Replicas::ranks_of(int replica) const {
    if (count() >= world_.size()) return {replica * world_.size() / count()};
    std::vector<int> ranks;
    for (int rank = 0; rank < world_.size(); ++rank) {
        if (rank * count() / world_.size() == replica) ranks.push_back(rank);
    }
    return ranks;
}

void Replicas::work_with(int threads, std::function<void(int, bool)> attend) {
    crew_ = std::make_unique<Crew>(std::min(threads, size_of(local_)));
    attend_ = std::move(attend);
}

std::vector<std::exception_ptr> Replicas::try_each(const Work& work) {
    std::vector<std::exception_ptr> errors(count());
    if (count() == 1 || ranks_.size() > 1) {
        work(local_.front());
        return errors;
    }
    if (attend_) {
        for (const int replica : local_) attend_(replica, true);
    }
    crew_->share_out(size_of(local_), [&](int index) {
        const int replica = local_[index];
        try {
            work(replica);
        } catch (const std::exception&) {
            errors[replica] = std::current_exception();
        }
        if (attend_) attend_(replica, false);
    });
    return errors;
}

void Replicas::for_each(const Work& work) {
    const std::vector<std::exception_ptr> errors = try_each(work);
    const std::vector<std::string> told = gather_texts([&](int replica) {
        const std::exception_ptr& error = errors[replica];
        return error ? mark_of(error) + message_of(error) : "";
    });
    for (int replica = 0; replica < count(); ++replica) {
        if (told[replica].empty()) continue;
        const std::string message = format("{}: {}", name(replica), told[replica].substr(1));
        if (told[replica].front() == mark_of_bad_input) throw InputError(message);
        throw std::runtime_error(message);
    }
}

std::vector<std::string> Replicas::gather_texts(
    const std::function<std::string(int)>& text_of) const {
    std::string own;
    for (const int replica : local_) {
        const std::string text = text_of(replica);
        if (ranks_.is_root()) own += format("{}:", text.size()) + text;
    }
    std::vector<std::string> texts;
    for (const std::string& packed : mpi::texts_of_every_rank(world_, own)) {
        std::istringstream stream(packed);
        for (std::streamsize size = 0; stream >> size && stream.ignore();)
            stream.read(texts.emplace_back(size, '\0').data(), size);
    }
    return texts;
}

}  // namespace tessera::run
