#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "output/frame_source.h"

namespace tessera::output {

/// Streams the frames of an XTC, TRR, H5MD, GRO, PDB or G96 file. Its threads decode them ahead of
/// the caller, who gets them, and any fault among them, in the file's order.
class TrajectoryReader {
public:
    /// The format follows from the extension. Throws InputError if the file cannot be read.
    TrajectoryReader(std::filesystem::path path, int atoms);
    ~TrajectoryReader();

    /// The next frame with positions. They are finite, and its box is there and in GROMACS's form.
    /// Throws InputError for a faulty frame, and if the file has none to give.
    std::optional<StoredFrame> next();

    /// The file and the number of the latest frame, counted from 0 as GROMACS's tools do.
    std::string place() const;

    double share_read() const { return share_read_; }

    /// What has been left out so far: frames without positions, or one that is cut short.
    std::vector<std::string> warnings() const;

private:
    struct Pending {
        std::future<std::optional<StoredFrame>> frame;  // nothing at the end of the file
        double share_read = 0;
    };

    void decode_ahead();
    std::optional<StoredFrame> take();

    std::filesystem::path path_;
    std::int64_t latest_ = -1;
    std::int64_t given_ = 0, without_positions_ = 0;
    bool is_cut_short_ = false, has_ended_ = false;
    double share_read_ = 0;

    std::mutex source_mutex_;  // held while a thread finds a frame and queues it
    std::unique_ptr<FrameSource> source_;
    bool source_is_spent_ = false;

    std::mutex queue_mutex_;
    std::condition_variable has_room_, has_frame_;
    std::deque<Pending> queue_;
    std::size_t longest_queue_;
    bool is_closing_ = false;

    std::vector<std::jthread> threads_;  // last, so that they end before what they use
};

}  // namespace tessera::output
