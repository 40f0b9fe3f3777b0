#include "output/xtc.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "output/xdr.h"
#include "support/file.h"
#include "support/format.h"

// XTC rounds positions to a grid and stores them in runs. A run has one atom in full and up to
// eight more as small offsets from a neighbour. Three numbers with known ranges are packed as the
// digits of one.

namespace tessera::output {
namespace {

using Point = std::array<int, 3>;
using Wide = unsigned __int128;

constexpr int magic_number = 1995;
constexpr int most_uncompressed_atoms = 9;
constexpr int most_offsets_in_a_run = 8;
constexpr int widest_packed_range = 0xffffff;
constexpr double largest_grid_coordinate = 1 << 30;

// The format fixes the range of an offset for each number of bits that three of them take.
constexpr int fewest_offset_bits = 9;
constexpr std::array offset_ranges = {
    8,       10,       12,       16,      20,      25,      32,      40,      50,      64,
    80,      101,      128,      161,     203,     256,     322,     406,     512,     645,
    812,     1024,     1290,     1625,    2048,    2580,    3250,    4096,    5060,    6501,
    8192,    10321,    13003,    16384,   20642,   26007,   32768,   41285,   52015,   65536,
    82570,   104031,   131072,   165140,  208063,  262144,  330280,  416127,  524287,  660561,
    832255,  1048576,  1321122,  1664510, 2097152, 2642245, 3329021, 4194304, 5284491, 6658042,
    8388607, 10568983, 13316085, 16777216};

class BitWriter {
public:
    void put(std::uint32_t value, int bits) {
        pending_ = pending_ << bits | value;
        for (pending_bits_ += bits; pending_bits_ >= 8; pending_bits_ -= 8) {
            bytes_.push_back(static_cast<char>(pending_ >> (pending_bits_ - 8)));
        }
    }

    /// The packed number goes out by bytes, lowest first.
    void put_packed(const Point& digits, const Point& ranges, int bits) {
        Wide number = (Wide(digits[0]) * ranges[1] + digits[1]) * ranges[2] + digits[2];
        for (; bits > 0; bits -= 8, number >>= 8) put(number & 0xff, std::min(bits, 8));
    }

    const std::string& finish() {
        put(0, (8 - pending_bits_) % 8);
        return bytes_;
    }

private:
    std::string bytes_;
    std::uint64_t pending_ = 0;
    int pending_bits_ = 0;
};

/// How an atom is stored in full: within the bounds of the frame.
class FullCode {
public:
    explicit FullCode(const std::vector<Point>& points) : low(points[0]), high(points[0]) {
        for (const Point& point : points) {
            for (int axis = 0; axis < 3; ++axis) {
                low[axis] = std::min(low[axis], point[axis]);
                high[axis] = std::max(high[axis], point[axis]);
            }
        }
        for (int axis = 0; axis < 3; ++axis) ranges_[axis] = high[axis] - low[axis] + 1;
        for (Wide count = Wide(ranges_[0]) * ranges_[1] * ranges_[2]; count > 0; count >>= 1)
            ++bits;
    }

    void put(BitWriter& out, const Point& point) const {
        const Point digits = {point[0] - low[0], point[1] - low[1], point[2] - low[2]};
        if ((ranges_[0] | ranges_[1] | ranges_[2]) <= widest_packed_range) {
            out.put_packed(digits, ranges_, bits);
            return;
        }
        for (int axis = 0; axis < 3; ++axis) {
            out.put(digits[axis], std::bit_width(static_cast<unsigned>(ranges_[axis])));
        }
    }

    Point low, high;
    int bits = 0;

private:
    Point ranges_{};
};

std::vector<Point> round_to_grid(const Frame& frame, double precision) {
    std::vector<Point> points(frame.positions.size());
    for (int atom = 0; atom < size_of(points); ++atom) {
        for (int axis = 0; axis < 3; ++axis) {
            const double scaled = std::rint(frame.positions[atom][axis] * precision);
            if (!(std::abs(scaled) < largest_grid_coordinate)) {
                throw std::runtime_error(
                    format("at step {} a coordinate of {} nm does not fit XTC with a "
                           "compressed-x-precision of {}",
                           frame.step, frame.positions[atom][axis], precision));
            }
            points[atom][axis] = static_cast<int>(scaled);
        }
    }
    return points;
}

int distance(const Point& a, const Point& b) {
    return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

/// The offset width in bits that compresses best, judging by each atom's two predecessors.
int choose_offset_bits(const std::vector<Point>& points, int full_bits) {
    std::array<std::int64_t, offset_ranges.size() + 1> needing{};
    for (int atom = 2; atom < size_of(points); ++atom) {
        const int nearest = std::min(distance(points[atom], points[atom - 1]),
                                     distance(points[atom], points[atom - 2]));
        const auto fit = std::partition_point(offset_ranges.begin(), offset_ranges.end(),
                                              [&](int range) { return range / 2 <= nearest; });
        ++needing[fit - offset_ranges.begin()];
    }
    int best_bits = fewest_offset_bits;
    std::int64_t fitting = 0, best_saving = 0;
    for (int size = 0; size < size_of(offset_ranges); ++size) {
        fitting += needing[size];
        const std::int64_t saving = fitting * (full_bits - fewest_offset_bits - size);
        if (saving > best_saving) {
            best_saving = saving;
            best_bits = fewest_offset_bits + size;
        }
    }
    return best_bits;
}

/// The two atoms, counted from the start of a run, between which an offset is taken. The second
/// atom is the one stored in full, so that both hydrogens of a water are next to its oxygen.
std::pair<int, int> ends_of_offset(int offset) {
    if (offset == 0) return {1, 0};
    return {offset == 1 ? 0 : offset, offset + 1};
}

void put_runs(BitWriter& out, std::span<const Point> points, const FullCode& full,
              int offset_bits) {
    const int range = offset_ranges[offset_bits - fewest_offset_bits];
    int previous_offsets = -1;
    while (!points.empty()) {
        int offsets = 0;
        for (; offsets < std::min(most_offsets_in_a_run, size_of(points) - 1); ++offsets) {
            const auto [from, to] = ends_of_offset(offsets);
            if (distance(points[from], points[to]) >= range / 2) break;
        }
        full.put(out, points[offsets > 0 ? 1 : 0]);
        out.put(offsets != previous_offsets, 1);
        // The remainder of 1 says that the size of an offset stays as it is.
        if (offsets != previous_offsets) out.put(3 * offsets + 1, 5);
        previous_offsets = offsets;

        for (int offset = 0; offset < offsets; ++offset) {
            const auto [from, to] = ends_of_offset(offset);
            Point digits{};
            for (int axis = 0; axis < 3; ++axis) {
                digits[axis] = points[to][axis] - points[from][axis] + range / 2;
            }
            out.put_packed(digits, {range, range, range}, offset_bits);
        }
        points = points.subspan(offsets + 1);
    }
}

using Digits = std::array<std::int64_t, 3>;

[[noreturn]] void refuse_damage() {
    throw InputError("its compressed positions are damaged");
}

class BitReader {
public:
    /// The zeros after the end let a whole run be read before the end is looked at.
    explicit BitReader(std::string bytes) : bytes_(std::move(bytes)), end_(8 * bytes_.size()) {
        constexpr int longest_run_bytes = 128;
        bytes_.append(longest_run_bytes, '\0');
    }

    bool is_past_end() const { return position_ > end_; }

    /// From 1 to 56 bits.
    std::uint64_t get(int bits) { return take_word(bits) >> (64 - bits); }

    /// Undoes BitWriter::put_packed.
    Digits get_packed(const Digits& ranges, int bits) {
        if (bits <= word_bits) return unpack(get_by_bytes(bits), ranges);
        const Wide low = get_by_bytes(word_bits);
        return unpack(low | Wide(get_by_bytes(bits - word_bits)) << word_bits, ranges);
    }

private:
    static constexpr int word_bits = 56;

    /// The next bits are the highest of the word.
    std::uint64_t take_word(int bits) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes_[position_ / 8], sizeof word);
        word = be64toh(word) << position_ % 8;
        position_ += bits;
        return word;
    }

    std::uint64_t get_by_bytes(int bits) {
        const std::uint64_t bytes = __builtin_bswap64(take_word(bits));
        const int whole = bits / 8 * 8;
        const std::uint64_t highest = (bytes >> whole & 0xff) >> (8 - bits % 8);
        return highest << whole | (bytes & ((std::uint64_t{1} << whole) - 1));
    }

    template <class Number>
    static Digits unpack(Number number, const Digits& ranges) {
        const auto middle = static_cast<Number>(ranges[1]), last = static_cast<Number>(ranges[2]);
        const Number rest = number / last;
        return {static_cast<std::uint32_t>(rest / middle), static_cast<std::int64_t>(rest % middle),
                static_cast<std::int64_t>(number % last)};
    }

    std::string bytes_;
    std::size_t end_, position_ = 0;
};

/// What a frame says of its compressed positions.
struct Compression {
    float spacing = 0;  // GROMACS multiplies in single precision, whatever its own
    Digits low{}, ranges{};
    int full_bits = 0;  // zero if the three numbers of an atom are not packed
    std::int64_t offset_bits = 0;

    explicit Compression(XdrReader& in) : spacing(1 / static_cast<float>(in.get_float())) {
        for (std::int64_t& bound : low) bound = in.get_int();
        for (int axis = 0; axis < 3; ++axis) ranges[axis] = in.get_int() - low[axis] + 1;
        offset_bits = in.get_int();
        if (!(spacing > 0) || std::ranges::min(ranges) < 1) refuse_damage();
        if ((ranges[0] | ranges[1] | ranges[2]) > widest_packed_range) return;
        for (Wide count = Wide(ranges[0]) * ranges[1] * ranges[2]; count > 0; count >>= 1)
            ++full_bits;
    }

    Digits get_full(BitReader& in) const {
        if (full_bits > 0) return in.get_packed(ranges, full_bits);
        Digits digits{};
        for (int axis = 0; axis < 3; ++axis) {
            const auto bits = std::bit_width(static_cast<std::uint64_t>(ranges[axis]));
            digits[axis] = static_cast<std::int64_t>(in.get(static_cast<int>(bits)));
        }
        return digits;
    }

    /// Every atom lies within the frame's bounds, which is the only check that the format allows.
    Vec3 position_of(const Digits& digits) const {
        const auto along = [&](int axis) {
            if (digits[axis] < 0 || digits[axis] >= ranges[axis]) refuse_damage();
            return static_cast<float>(low[axis] + digits[axis]) * spacing;
        };
        return {along(0), along(1), along(2)};
    }
};

std::vector<Vec3> get_runs(BitReader in, const Compression& code, int atoms) {
    std::vector<Vec3> positions;
    positions.reserve(atoms);
    std::int64_t size = code.offset_bits - fewest_offset_bits;
    int offsets = 0;
    while (size_of(positions) < atoms) {
        const Digits full = code.get_full(in);
        int size_change = 0;
        if (in.get(1) != 0) {
            const auto header = static_cast<int>(in.get(5));
            offsets = header / 3;
            size_change = header % 3 - 1;
        }
        if (offsets >= atoms - size_of(positions)) refuse_damage();
        if (offsets > 0 && (size < 0 || size >= size_of(offset_ranges))) refuse_damage();
        if (offsets == 0) positions.push_back(code.position_of(full));

        Digits point = full;
        for (int offset = 0; offset < offsets; ++offset) {
            const int range = offset_ranges[size];
            const Digits digits =
                in.get_packed({range, range, range}, fewest_offset_bits + static_cast<int>(size));
            for (int axis = 0; axis < 3; ++axis) point[axis] += digits[axis] - range / 2;
            positions.push_back(code.position_of(point));
            if (offset == 0) positions.push_back(code.position_of(full));
        }
        size += size_change;
        if (in.is_past_end()) refuse_damage();
    }
    return positions;
}

class XtcFrames final : public FrameSource {
public:
    XtcFrames(const std::filesystem::path& path, int atoms)
        : file_(path, File::Mode::read), atoms_(atoms) {}

    Decode next() override try {
        constexpr int longest_header = 56 + 12 * most_uncompressed_atoms;
        constexpr std::int64_t most_bytes_per_atom = 14;
        const std::string header = file_.read(offset_, longest_header);
        if (header.empty()) return {};
        XdrReader in(header);
        StoredFrame frame = get_heading(in);
        if (atoms_ <= most_uncompressed_atoms) {
            for (int atom = 0; atom < atoms_; ++atom) frame.positions.push_back(get_vector(in));
            offset_ += std::ssize(header) - in.bytes_left();
            return [frame] { return frame; };
        }
        const Compression code(in);
        const std::int64_t bytes = in.get_int();
        if (bytes < 0 || bytes > most_bytes_per_atom * atoms_) refuse_damage();
        const std::int64_t start = offset_ + std::ssize(header) - in.bytes_left();
        offset_ = start + round_up<std::int64_t>(bytes, 4);
        if (offset_ > file_.size()) throw FrameCutShort();
        return [this, frame, code, start, bytes]() mutable {
            frame.positions = get_runs(BitReader(file_.read(start, bytes)), code, atoms_);
            return std::move(frame);
        };
    } catch (const XdrEnd&) {
        throw FrameCutShort();
    }

    double share_passed() const override { return share_of(offset_, file_.size()); }

private:
    static Vec3 get_vector(XdrReader& in) {
        return {in.get_float(), in.get_float(), in.get_float()};
    }

    StoredFrame get_heading(XdrReader& in) const {
        if (in.get_int() != magic_number)
            throw InputError(format("there is no XTC frame at byte {}", offset_));
        require_atoms(in.get_int(), atoms_);
        StoredFrame frame{.step = in.get_int(),
                          .time = in.get_float(),
                          .box = Box{get_vector(in), get_vector(in), get_vector(in)}};
        require_atoms(in.get_int(), atoms_);
        return frame;
    }

    File file_;
    int atoms_;
    std::int64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> xtc_frames(const std::filesystem::path& path, int atoms) {
    return std::make_unique<XtcFrames>(path, atoms);
}

std::string encode_xtc(const Frame& frame, double precision) {
    const int atoms = size_of(frame.positions);
    XdrWriter out;
    out.put_int(magic_number);
    out.put_int(atoms);
    out.put_int(static_cast<std::int32_t>(frame.step));
    out.put_float(frame.time);
    out.put_box(frame.box);
    out.put_int(atoms);
    if (atoms <= most_uncompressed_atoms) {
        out.put_vectors(frame.positions);
        return out.bytes();
    }

    const std::vector<Point> points = round_to_grid(frame, precision);
    const FullCode full(points);
    const int offset_bits = choose_offset_bits(points, full.bits);
    BitWriter runs;
    put_runs(runs, points, full, offset_bits);

    out.put_float(precision);
    for (const int bound : full.low) out.put_int(bound);
    for (const int bound : full.high) out.put_int(bound);
    out.put_int(offset_bits);
    out.put_string(runs.finish());
    return out.bytes();
}

}  // namespace tessera::output
