#include "output/text_frames.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "deck/coordinates.h"
#include "support/file.h"

namespace tessera::output {
namespace {

/// Steps through the lines of a file that may be far larger than memory.
class LineStream {
public:
    explicit LineStream(const std::filesystem::path& path) : file_(path, File::Mode::read) {}

    /// The line is valid until the next call.
    std::optional<std::string_view> next() {
        std::size_t end = buffer_.find('\n', start_);
        if (end == std::string::npos) {
            offset_ += static_cast<std::int64_t>(std::exchange(start_, 0));
            buffer_ = file_.read(offset_, block_bytes);
            end = std::min(buffer_.find('\n'), buffer_.size());
            if (end == block_bytes || buffer_.find('\0') != std::string::npos)
                throw InputError("it is not text");
        }
        if (buffer_.empty()) return std::nullopt;
        std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
        lacks_newline_ = end == buffer_.size();
        start_ = std::min(end + 1, buffer_.size());
        ++count_;
        if (line.ends_with('\r')) line.remove_suffix(1);
        return line;
    }

    std::int64_t count() const { return count_; }
    bool lacks_newline() const { return lacks_newline_; }
    double share_passed() const {
        return share_of(offset_ + static_cast<std::int64_t>(start_), file_.size());
    }

private:
    static constexpr std::size_t block_bytes = 1 << 20;

    File file_;
    std::int64_t offset_ = 0;  // of the buffer
    std::string buffer_;
    std::size_t start_ = 0;
    std::int64_t count_ = 0;
    bool lacks_newline_ = false;
};

/// The lines of one frame, and what its title says.
struct FrameText {
    std::string lines;
    std::int64_t lines_before = 0;
    StoredFrame frame;

    void add(std::string_view line) { lines.append(line).push_back('\n'); }
};

/// GROMACS's tools end a title like "t= 20.00000 step= 10000".
void read_title(std::string_view title, StoredFrame& frame) {
    const auto word_after = [&](std::string_view key) {
        std::size_t found = title.rfind(key);
        if (found != title.npos && found > 0 && deck::is_letter(title[found - 1]))
            found = title.npos;
        const deck::Words words =
            deck::split(found == title.npos ? "" : title.substr(found + key.size()));
        return words.empty() ? std::string_view{} : words.front();
    };
    std::string_view time = word_after("t=");
    if (const auto value = deck::take_number(time)) frame.time = value;
    if (const auto value = deck::to_integer(word_after("step="))) frame.step = value;
}

class TextFrames final : public FrameSource {
public:
    TextFrames(const std::filesystem::path& path, TextFormat kind, int atoms)
        : lines_(path), kind_(kind), atoms_(atoms) {}

    Decode next() override {
        FrameText text{.lines_before = lines_.count()};
        const bool is_found = kind_ == TextFormat::gro   ? find_gro(text)
                              : kind_ == TextFormat::pdb ? find_pdb(text)
                                                         : find_g96(text);
        if (!is_found) return {};
        is_first_ = false;
        return [this, text = std::move(text)]() mutable { return parse(std::move(text)); };
    }

    double share_passed() const override { return lines_.share_passed(); }

private:
    /// A last line without a newline is whole if the box before it was no longer.
    bool is_box_cut_short(std::string_view line) {
        const std::size_t before = std::exchange(box_width_, line.size());
        return lines_.lacks_newline() && line.size() < before;
    }

    bool find_gro(FrameText& text) {
        std::optional<std::string_view> line = lines_.next();
        if (!line) return false;
        read_title(*line, text.frame);
        text.add(*line);
        line = lines_.next();
        if (deck::trimmed(text.lines).empty()) {
            while (line && deck::trimmed(*line).empty()) line = lines_.next();
            if (!line) return false;
        }
        if (!line || lines_.lacks_newline()) throw FrameCutShort();
        const deck::Words words = deck::split(*line);
        const auto count = words.empty() ? std::nullopt : deck::to_whole_number(words[0]);
        if (!count) throw InputError(format("line {} is no number of atoms", lines_.count()));
        require_atoms(*count, atoms_);
        text.add(*line);
        for (int atom = 0; atom <= atoms_; ++atom) {
            line = lines_.next();
            if (!line) throw FrameCutShort();
            text.add(*line);
        }
        if (is_box_cut_short(*line)) throw FrameCutShort();
        return true;
    }

    /// A model without a CRYST1 line has the box of the one before.
    bool find_pdb(FrameText& text) {
        if (!unit_cell_.empty()) {
            text.add(unit_cell_);
            --text.lines_before;
        }
        bool has_begun = false;
        while (const auto line = lines_.next()) {
            text.add(*line);
            if (line->starts_with("ENDMDL")) return true;
            if (line->starts_with("TITLE")) read_title(*line, text.frame);
            if (line->starts_with("CRYST1")) unit_cell_ = *line;
            for (const char* record : {"TITLE", "MODEL", "ATOM", "HETATM"})
                has_begun = has_begun || line->starts_with(record);
        }
        if (has_begun && !is_first_) throw FrameCutShort();
        return has_begun;
    }

    /// The box is a frame's last block.
    bool find_g96(FrameText& text) {
        std::string block;
        while (const auto line = lines_.next()) {
            text.add(*line);
            const std::string_view content = deck::trimmed(*line);
            if (content.empty() || content.starts_with('#')) continue;
            if (content == "END" && block == "BOX") return true;
            if (content == "END") {
                block.clear();
            } else if (block.empty()) {
                block = content;
            } else if (const deck::Words words = deck::split(block == "TIMESTEP" ? content : "");
                       words.size() == 2) {
                text.frame.step = deck::to_integer(words[0]);
                text.frame.time = deck::to_number(words[1]);
            }
        }
        if (deck::trimmed(text.lines).empty()) return false;
        if (!is_first_) throw FrameCutShort();
        return true;
    }

    StoredFrame parse(FrameText text) const {
        constexpr std::int64_t last_numbered_line = std::numeric_limits<int>::max() / 2;
        const std::int64_t skipped = text.lines_before > last_numbered_line ? text.lines_before : 0;
        deck::Problems problems;
        const deck::TextFile file{{"", static_cast<int>(text.lines_before - skipped)},
                                  std::move(text.lines)};
        const auto read = kind_ == TextFormat::gro   ? deck::read_gro
                          : kind_ == TextFormat::pdb ? deck::read_pdb
                                                     : deck::read_g96;
        std::optional<deck::Coordinates> found = read(file, problems, deck::BoxNeed::required);
        if (!found) {
            const deck::Problem& first =
                *std::ranges::find(problems.list(), Severity::error, &deck::Problem::severity);
            if (first.line <= file.start.line) throw InputError(first.message);
            throw InputError(format("line {}: {}", skipped + first.line, first.message));
        }
        require_atoms(std::ssize(found->positions), atoms_);
        text.frame.box = found->box;
        text.frame.positions = std::move(found->positions);
        return std::move(text.frame);
    }

    LineStream lines_;
    TextFormat kind_;
    int atoms_;
    bool is_first_ = true;
    std::size_t box_width_ = 0;
    std::string unit_cell_;
};

}  // namespace

std::unique_ptr<FrameSource> text_frames(const std::filesystem::path& path, TextFormat kind,
                                         int atoms) {
    return std::make_unique<TextFrames>(path, kind, atoms);
}

}  // namespace tessera::output
