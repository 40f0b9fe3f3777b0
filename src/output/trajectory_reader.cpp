#include "output/trajectory_reader.h"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "deck/coordinates.h"
#include "deck/limits.h"
#include "output/h5md_frames.h"
#include "output/text_frames.h"
#include "output/trr.h"
#include "output/xtc.h"

namespace tessera::output {
namespace {

constexpr int most_threads = 8;

/// Bounds the memory of the frames that wait, at 24 bytes an atom.
constexpr int atoms_in_queue = 8'000'000;

std::unique_ptr<FrameSource> open_frames(const std::filesystem::path& path, int atoms) try {
    const std::string extension = deck::lower_case(path.extension().string());
    if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
        throw InputError("it is not a regular file");
    if (extension == ".xtc") return xtc_frames(path, atoms);
    if (extension == ".trr") return trr_frames(path, atoms);
    if (extension == ".h5md" || extension == ".h5") return h5md_frames(path, atoms);
    if (extension == ".gro") return text_frames(path, TextFormat::gro, atoms);
    if (extension == ".pdb") return text_frames(path, TextFormat::pdb, atoms);
    if (extension == ".g96") return text_frames(path, TextFormat::g96, atoms);
    throw InputError("a trajectory must be an .xtc, .trr, .h5md, .gro, .pdb or .g96 file");
} catch (const std::system_error& error) {
    throw InputError(format("cannot read {}: {}", path.string(), error.code().message()));
} catch (const std::runtime_error& error) {
    throw InputError(format("cannot read {}: {}", path.string(), error.what()));
}

bool is_in_range(Vec3 vector) {
    constexpr double limit = deck::limits::coordinate;
    return std::abs(vector.x) <= limit && std::abs(vector.y) <= limit &&
           std::abs(vector.z) <= limit;
}

StoredFrame checked(StoredFrame frame) {
    if (frame.positions.empty()) return frame;
    const auto stray = std::ranges::find_if_not(frame.positions, is_in_range);
    if (stray != frame.positions.end()) {
        throw InputError(format("atom {} is at ({:g}, {:g}, {:g}) nm",
                                stray - frame.positions.begin() + 1, stray->x, stray->y, stray->z));
    }
    if (!std::isfinite(frame.time.value_or(0))) throw InputError("its time is not a number");
    if (!frame.box || *frame.box == Box{})
        throw InputError("it has no box; Tessera needs a periodic box");
    const Box box = *frame.box;
    if (!std::ranges::all_of(Matrix3{box.a, box.b, box.c}, is_in_range))
        throw InputError("its box is too large, or not a number");
    if (const std::string_view fault = deck::fault_of(box); !fault.empty())
        throw InputError(std::string(fault));
    frame.box = deck::straightened(box);
    return frame;
}

}  // namespace

TrajectoryReader::TrajectoryReader(std::filesystem::path path, int atoms)
    : path_(std::move(path)), source_(open_frames(path_, atoms)) {
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    const int threads = std::clamp(cores - 2, 1, most_threads);  // two compute and write
    longest_queue_ = std::clamp(atoms_in_queue / std::max(atoms, 1), 2, 2 * threads);
    for (int thread = 0; thread < threads; ++thread)
        threads_.emplace_back(&TrajectoryReader::decode_ahead, this);
}

TrajectoryReader::~TrajectoryReader() {
    const std::scoped_lock lock(queue_mutex_);
    is_closing_ = true;
    has_room_.notify_all();
}

void TrajectoryReader::decode_ahead() {
    while (true) {
        std::unique_lock source_lock(source_mutex_);
        if (source_is_spent_) return;
        FrameSource::Decode decode;
        std::exception_ptr fault;
        try {
            decode = source_->next();
        } catch (const std::exception&) {
            fault = std::current_exception();
        }
        source_is_spent_ = !decode;
        std::packaged_task<std::optional<StoredFrame>()> task([&]() -> std::optional<StoredFrame> {
            if (fault) std::rethrow_exception(fault);
            return decode ? std::optional(checked(decode())) : std::nullopt;
        });
        {
            std::unique_lock lock(queue_mutex_);
            has_room_.wait(lock, [&] { return is_closing_ || queue_.size() < longest_queue_; });
            if (is_closing_) return;
            queue_.push_back({task.get_future(), source_->share_passed()});
        }
        source_lock.unlock();
        has_frame_.notify_one();
        task();
    }
}

std::optional<StoredFrame> TrajectoryReader::take() {
    std::unique_lock lock(queue_mutex_);
    has_frame_.wait(lock, [&] { return !queue_.empty(); });
    Pending pending = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    has_room_.notify_one();

    ++latest_;
    share_read_ = pending.share_read;
    has_ended_ = true;  // if what follows throws
    try {
        std::optional<StoredFrame> frame = pending.frame.get();
        has_ended_ = !frame;
        return frame;
    } catch (const FrameCutShort&) {
        is_cut_short_ = true;
        return std::nullopt;
    } catch (const std::runtime_error& error) {
        throw InputError(format("{}: {}", place(), error.what()));
    }
}

std::optional<StoredFrame> TrajectoryReader::next() {
    while (!has_ended_) {
        std::optional<StoredFrame> frame = take();
        if (!frame) break;
        if (frame->positions.empty()) {
            ++without_positions_;
            continue;
        }
        ++given_;
        return frame;
    }
    if (given_ > 0) return std::nullopt;
    throw InputError(format(
        "{} holds no {}", path_.string(),
        is_cut_short_ ? "whole frame with positions: it ends within one" : "frame with positions"));
}

std::string TrajectoryReader::place() const {
    return format("{}, frame {}", path_.string(), latest_);
}

std::vector<std::string> TrajectoryReader::warnings() const {
    std::vector<std::string> list;
    if (without_positions_ > 0) {
        list.push_back(format("{}: left out {} frame{} without positions", path_.string(),
                              without_positions_, without_positions_ == 1 ? "" : "s"));
    }
    if (is_cut_short_) list.push_back(place() + ": left out, since the file ends within it");
    return list;
}

}  // namespace tessera::output
