#pragma once

#include <cstdint>
#include <string>

#include "mpi/communicator.h"
#include "run/options.h"

namespace tessera::run {

/// Watches the clock and the signals, and gets all ranks to agree on what is due.
class Pacer {
public:
    Pacer(const RunOptions& options, const mpi::Communicator& ranks);

    /// Called by every rank after each batch of steps.
    void look(std::int64_t steps_taken);

    /// How many steps to take before looking again.
    std::int64_t batch() const { return batch_; }

    /// Why the run must stop; empty if it need not.
    const std::string& stop_reason() const { return stop_reason_; }

    bool checkpoint_is_due() const { return checkpoint_is_due_; }
    void checkpoint_written();

    bool summary_is_due() const { return summary_is_due_; }

private:
    const RunOptions& options_;
    const mpi::Communicator& ranks_;
    double last_look_;
    double next_checkpoint_;
    double next_summary_;
    std::int64_t batch_ = 1;
    std::int64_t steps_taken_ = 0;
    std::string stop_reason_;
    bool checkpoint_is_due_ = false;
    bool summary_is_due_ = false;
};

}  // namespace tessera::run
