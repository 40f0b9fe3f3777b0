#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpi/communicator.h"
#include "run/crew.h"
#include "support/arithmetic.h"

namespace tessera::run {

/// Who computes which replica of an ensemble: which ranks, and which threads of this process. With
/// more ranks than replicas, each replica has several; otherwise each rank has several replicas.
/// Only the thread that made it calls MPI, since a replica that has other ranks has the process
/// too.
class Replicas {
public:
    using Work = std::function<void(int replica)>;

    Replicas(std::vector<std::string> names, const mpi::Communicator& world);

    int count() const { return size_of(names_); }
    const std::string& name(int replica) const { return names_[replica]; }

    /// Those that this process takes part in, ascending.
    const std::vector<int>& local() const { return local_; }
    bool is_local(int replica) const {
        return replica >= local_.front() && replica <= local_.back();
    }

    const mpi::Communicator& world() const { return world_; }

    /// The ranks that compute a local replica.
    const mpi::Communicator& ranks() const { return ranks_; }

    /// The same for any replica, as the world numbers them. The first is its root.
    std::vector<int> ranks_of(int replica) const;

    /// So many replicas work at a time. `attend` hears of every replica that is about to work
    /// before any begins, and again as each ends.
    void work_with(int threads, std::function<void(int replica, bool works)> attend = {});

    /// Does `work` for the local replicas side by side, and returns what each of them threw. The
    /// error of a run that is alone, or that other ranks may be waiting in, is thrown at once.
    std::vector<std::exception_ptr> try_each(const Work& work);

    /// The same, but every rank throws the first error, under its replica's name.
    void for_each(const Work& work);

    /// What each replica's root says, by replica. Every rank calls, and every rank hears.
    std::vector<std::string> gather_texts(const std::function<std::string(int)>& text_of) const;

    template <class T>
    std::vector<std::vector<T>> gather_rows(
        const std::function<std::vector<T>(int)>& row_of) const {
        std::vector<std::vector<T>> rows;
        for (const std::string& bytes : gather_texts([&](int replica) {
                 const std::vector<T> row = row_of(replica);
                 return std::string(reinterpret_cast<const char*>(row.data()),
                                    row.size() * sizeof(T));
             })) {
            rows.emplace_back(bytes.size() / sizeof(T));
            bytes.copy(reinterpret_cast<char*>(rows.back().data()), bytes.size());
        }
        return rows;
    }

    template <class T>
    std::vector<T> gather(const std::function<T(int)>& value_of) const {
        std::vector<T> values;
        for (const auto& row :
             gather_rows<T>([&](int replica) { return std::vector<T>{value_of(replica)}; }))
            values.push_back(row.front());
        return values;
    }

private:
    std::vector<std::string> names_;
    mpi::Communicator world_, ranks_;
    std::vector<int> local_;
    std::unique_ptr<Crew> crew_;
    std::function<void(int, bool)> attend_;
};

/// What an exception says.
std::string message_of(const std::exception_ptr& error);

}  // namespace tessera::run
