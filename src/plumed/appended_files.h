#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "model/state.h"
#include "support/file.h"

namespace tessera::plumed {

/// The files that PLUMED appends to. They are its memory, as it reads its hills back, so a resumed
/// run must find them as they were at the checkpoint. PLUMED must have flushed them before each
/// call.
class AppendedFiles {
public:
    /// Cuts the files back to what save() noted. What is cut off goes to NAME.after-checkpoint.
    /// Throws InputError, and changes nothing, if one has been altered.
    static void rewind(const ForceStates& saved);

    /// PLUMED does not tell its files' names, so these are the files that `start` leaves open.
    explicit AppendedFiles(const std::function<void()>& start);

    void save(ForceStates& states) const;

    /// Takes back the rows that have been written since the start, and keeps their headings.
    void drop_new_rows();

private:
    std::deque<File> files_;
    std::vector<std::int64_t> first_lengths_;
};

}  // namespace tessera::plumed
