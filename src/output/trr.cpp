#include "output/trr.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "output/file.h"
#include "output/xdr.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr int trr_magic = 1993;
constexpr std::string_view title = "GMX_trn_file";
constexpr int longest_trr_header = 128;

/// The sections of a frame, in file order. The header gives each one's size in bytes.
enum Section { input, energies, box, virial, pressure, topology, symbols, x, v, f, section_count };

struct Header {
    std::array<std::int64_t, section_count> sizes{};
    int atoms = 0;
    int step = 0;
    double time = 0;
    std::int64_t end = 0;  // the file offset just past the header

    std::int64_t bytes_per_number() const {
        if (sizes[box] > 0) return sizes[box] / 9;
        return std::max({sizes[x], sizes[v], sizes[f]}) / (3 * std::int64_t{std::max(atoms, 1)});
    }

    std::int64_t start_of(Section section) const {
        std::int64_t start = end;
        for (int earlier = 0; earlier < section; ++earlier) start += sizes[earlier];
        return start;
    }

    bool is_sound() const {
        const auto fits = [&](Section section, std::int64_t vectors) {
            return sizes[section] == 0 || sizes[section] == 3 * bytes_per_number() * vectors;
        };
        return (bytes_per_number() == sizeof(float) || bytes_per_number() == sizeof(double)) &&
               *std::min_element(sizes.begin(), sizes.end()) >= 0 && fits(box, 3) &&
               fits(x, atoms) && fits(v, atoms) && fits(f, atoms);
    }
};

/// Returns nothing if no frame starts at `offset`, and throws FrameCutShort if it is not whole.
std::optional<Header> read_header(const File& file, std::int64_t offset) try {
    const std::string bytes = file.read(offset, longest_trr_header);
    XdrReader in(bytes);
    if (in.get_int() != trr_magic) return {};
    in.get_int();
    if (in.get_int() != size_of(title)) return {};
    in.take(title.size());
    Header header;
    for (std::int64_t& size : header.sizes) size = in.get_int();
    header.atoms = in.get_int();
    header.step = in.get_int();
    if (!header.is_sound()) return {};
    in.get_int();  // the number of energies
    header.time = header.bytes_per_number() == sizeof(double) ? in.get_double() : in.get_float();
    in.take(header.bytes_per_number());  // lambda
    header.end = offset + std::ssize(bytes) - in.bytes_left();
    if (header.start_of(section_count) > file.size()) throw FrameCutShort();
    return header;
} catch (const XdrEnd&) {
    throw FrameCutShort();
}

std::optional<Header> read_whole_header(const File& file, std::int64_t offset) try {
    return read_header(file, offset);
} catch (const FrameCutShort&) {
    return {};
}

std::vector<Vec3> read_vectors(const File& file, const Header& header, Section section) {
    const std::string bytes = file.read(header.start_of(section), header.sizes[section]);
    XdrReader in(bytes);
    const bool is_double = header.bytes_per_number() == sizeof(double);
    std::vector<Vec3> vectors(header.sizes[section] / (3 * header.bytes_per_number()));
    for (Vec3& vector : vectors) {
        for (int axis = 0; axis < 3; ++axis) {
            vector[axis] = is_double ? in.get_double() : in.get_float();
        }
    }
    return vectors;
}

class TrrFrames final : public FrameSource {
public:
    TrrFrames(const std::filesystem::path& path, int atoms)
        : file_(path, File::Mode::read), atoms_(atoms) {}

    Decode next() override {
        if (offset_ >= file_.size()) return {};
        const std::optional<Header> header = read_header(file_, offset_);
        if (!header) throw InputError(format("there is no TRR frame at byte {}", offset_));
        if (header->sizes[x] > 0) require_atoms(header->atoms, atoms_);
        offset_ = header->start_of(section_count);
        return [this, header = *header] {
            StoredFrame frame{.step = header.step,
                              .time = header.time,
                              .positions = read_vectors(file_, header, x)};
            if (const std::vector<Vec3> edges = read_vectors(file_, header, box); !edges.empty())
                frame.box = {edges[0], edges[1], edges[2]};
            return frame;
        };
    }

    double share_passed() const override { return share_of(offset_, file_.size()); }

private:
    File file_;
    int atoms_;
    std::int64_t offset_ = 0;
};

}  // namespace

std::string encode_trr(const Frame& frame) {
    constexpr int vector_bytes = 3 * sizeof(float);
    std::array<int, section_count> sizes{};
    sizes[box] = 3 * vector_bytes;
    sizes[x] = size_of(frame.positions) * vector_bytes;
    sizes[v] = size_of(frame.velocities) * vector_bytes;
    sizes[f] = size_of(frame.forces) * vector_bytes;

    XdrWriter out;
    out.put_int(trr_magic);
    out.put_int(size_of(title) + 1);
    out.put_string(title);
    for (const int size : sizes) out.put_int(size);
    out.put_int(std::max({sizes[x], sizes[v], sizes[f]}) / vector_bytes);
    out.put_int(static_cast<std::int32_t>(frame.step));
    out.put_int(0);  // energies
    out.put_float(frame.time);
    out.put_float(frame.lambda);
    out.put_box(frame.box);
    for (const auto vectors : {frame.positions, frame.velocities, frame.forces}) {
        out.put_vectors(vectors);
    }
    return out.bytes();
}

State read_last_trr_frame(const std::filesystem::path& path) {
    const File file(path, File::Mode::read);
    std::optional<Header> best;
    for (auto header = read_whole_header(file, 0); header;
         header = read_whole_header(file, header->start_of(section_count))) {
        const bool loses_velocities = best && best->sizes[v] > 0 && header->sizes[v] == 0;
        if (header->sizes[x] > 0 && header->sizes[box] > 0 && !loses_velocities) best = header;
    }
    if (!best) {
        throw InputError(format("{} holds no TRR frame with a box and positions", path.string()));
    }
    const std::vector<Vec3> vectors = read_vectors(file, *best, box);
    return {.step = best->step,
            .box = {vectors[0], vectors[1], vectors[2]},
            .positions = read_vectors(file, *best, x),
            .velocities = read_vectors(file, *best, v)};
}

std::unique_ptr<FrameSource> trr_frames(const std::filesystem::path& path, int atoms) {
    return std::make_unique<TrrFrames>(path, atoms);
}

}  // namespace tessera::output
