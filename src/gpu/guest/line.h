#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/shared_memory.h"

namespace tessera::gpu::guest {

/// One end of a line through shared memory, on which a guest and its host speak in turns. The guest
/// begins. Waiting spins at first, since a step has several turns and a sleeper wakes too slowly.
class Line {
public:
    /// The host's end, and the guest's.
    Line();
    explicit Line(const SharedMemory::Name& name);

    const SharedMemory::Name& name() const { return memory_.name(); }

    void send(std::string_view message);

    /// Nothing once the line is closed.
    std::optional<std::string> receive();

    /// For both ends, from any thread.
    void close();

private:
    struct Board;
    Board& board() const;
    bool wait_for_turn() const;
    void pass_turn();

    SharedMemory memory_;
    bool is_host_;
};

}  // namespace tessera::gpu::guest
