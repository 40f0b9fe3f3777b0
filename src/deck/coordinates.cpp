#include "deck/coordinates.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr double angstrom = 0.1;

std::string_view columns(std::string_view line, std::size_t first, std::size_t width) {
    return trimmed(line.substr(std::min(first, line.size()), width));
}

/// What the formats share: fields in fixed columns, and the checks of a box.
class FrameReader {
public:
    FrameReader(const TextFile& file, std::size_t name_width, BoxNeed need, Problems& problems)
        : lines(file),
          frame{file.start, name_width},
          need_(need),
          problems_(problems),
          errors_(problems.error_count()) {}

    double number(std::string_view word) {
        const std::optional<double> value = to_number(word);
        if (value && std::abs(*value) <= limits::coordinate) return *value;
        fail(value ? format("'{}' is too large", word) : why_not_a_number(word));
        return 0;
    }

    Vec3 vector(std::string_view line, std::size_t first, std::size_t width) {
        if (line.size() < first + 3 * width) {
            fail("the line ends before its third number does");
            return {};
        }
        return {number(columns(line, first, width)), number(columns(line, first + width, width)),
                number(columns(line, first + 2 * width, width))};
    }

    void add_atom(std::string_view name, Vec3 position) {
        Coordinates::Label& label = frame.labels.emplace_back();
        name.copy(label.letters.data(), label.letters.size());
        label.line = lines.place().line;
        frame.positions.push_back(position);
    }

    void set_box(Box box) {
        if (failed()) return;
        if (const std::string_view fault = fault_of(box); !fault.empty()) return lack_box(fault);
        frame.box = straightened(box);
        frame.box_place = lines.place();
    }

    /// Three lengths, or the nine numbers of a triclinic box in GROMACS's order.
    void set_box(std::vector<double> v) {
        if (v.size() < 3) return lack_box("the box needs 3 or 9 numbers");
        if (v.size() > 3 && v.size() < 9) {
            problems_.note(lines.place(),
                           "as in GROMACS, the box is rectangular: only 3 of these {} numbers "
                           "count, and a triclinic box takes 9",
                           v.size());
            v.resize(3);
        }
        v.resize(9);
        set_box(Box{{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}});
    }

    /// The numbers that start a line, up to a word. A sign may take the place of a space.
    std::vector<double> leading_numbers(std::string_view line) {
        std::vector<double> values;
        for (std::string_view word : split(without_comment(line))) {
            while (!word.empty()) {
                std::string_view rest = word;
                if (!take_number(rest) || (!rest.empty() && is_letter(rest[0]))) return values;
                if (!rest.starts_with('-')) rest = {};
                values.push_back(number(word.substr(0, word.size() - rest.size())));
                word = rest;
            }
        }
        return values;
    }

    void lack_box(std::string_view why) {
        if (need_ == BoxNeed::required) fail(why);
    }
    void fail(std::string_view why) { problems_.error(lines.place(), "{}", why); }
    bool failed() const { return problems_.error_count() > errors_; }
    std::optional<Coordinates> result() {
        return failed() ? std::nullopt : std::optional(std::move(frame));
    }

    Lines lines;
    Coordinates frame;

private:
    BoxNeed need_;
    Problems& problems_;
    long errors_;
};

constexpr std::size_t gro_first_number = 20;

/// The width of the fields is the distance between their decimal points.
std::optional<std::size_t> gro_field_width(std::string_view line) {
    constexpr const char* points = ".,";  // a comma gets its own message later
    const std::size_t first = line.find_first_of(points, gro_first_number);
    if (first == std::string_view::npos) return std::nullopt;
    const std::size_t second = line.find_first_of(points, first + 1);
    if (second == std::string_view::npos) return std::nullopt;
    const std::size_t third = line.find_first_of(points, second + 1);
    if (third - second != second - first) return std::nullopt;
    return second - first;
}

bool looks_like_box(std::string_view line) {
    const Words words = split(line);
    return (words.size() == 3 || words.size() == 9) &&
           std::ranges::all_of(words, [](auto word) { return to_number(word).has_value(); });
}

bool read_gro_atoms(FrameReader& reader, int count) {
    constexpr std::size_t usual_width = 8;
    std::size_t width = 0;
    for (int atom = 0; atom < count; ++atom) {
        const std::optional<std::string_view> line = reader.lines.next();
        if (atom == 0 && line) width = gro_field_width(*line).value_or(usual_width);
        const std::size_t end = gro_first_number + 3 * width;
        if (!line || ((line->size() < end || (*line)[4] == '.') && looks_like_box(*line))) {
            reader.fail(format("the {} after {} of the {} atoms that line 2 announces",
                               line ? "box comes" : "file ends", atom, count));
            return false;
        }
        reader.add_atom(columns(*line, 10, 5), reader.vector(*line, gro_first_number, width));
        // As in GROMACS, an atom without velocities among others with them is at rest.
        std::string_view rest = columns(*line, end, width);
        if (!rest.starts_with('*') && !take_number(rest)) continue;
        reader.frame.velocities.resize(atom);
        reader.frame.velocities.push_back(reader.vector(*line, end, width));
    }
    if (!reader.frame.velocities.empty()) reader.frame.velocities.resize(count);
    return true;
}

void read_gro_box(FrameReader& reader) {
    std::optional<std::string_view> line = reader.lines.next();
    while (line && trimmed(*line).empty()) line = reader.lines.next();
    if (!line) return reader.lack_box("the file ends before the box");
    const std::vector<double> numbers = reader.leading_numbers(*line);
    if (numbers.size() < 3 && numbers.size() < split(without_comment(*line)).size()) {
        return reader.lack_box("expected the box; are there more atoms than line 2 announces?");
    }
    reader.set_box(numbers);
}

void read_unit_cell(FrameReader& reader, std::string_view line) {
    const Words words = split(line);
    if (words.size() < 7) return reader.fail("CRYST1 needs three lengths and three angles");
    const auto length = [&](int axis) { return angstrom * reader.number(words[1 + axis]); };
    const auto cosine = [&](int axis) {
        const double degrees = reader.number(words[4 + axis]);
        return degrees == 90 ? 0 : std::cos(degrees * std::numbers::pi / 180);
    };
    const double sine = std::sqrt(1 - square(cosine(2)));
    Vec3 third{cosine(1), (cosine(0) - cosine(1) * cosine(2)) / sine, 0};
    third.z = std::sqrt(1 - dot(third, third));
    reader.set_box(Box{{length(0), 0, 0}, length(1) * Vec3{cosine(2), sine, 0}, length(2) * third});
}

/// The next line of a .g96 block, or nothing at its END.
std::optional<std::string_view> next_in_block(FrameReader& reader) {
    while (const auto line = reader.lines.next()) {
        if (trimmed(*line) == "END") break;
        if (!line->starts_with('#') && !trimmed(*line).empty()) return line;
    }
    return std::nullopt;
}

/// Reads POSITION or VELOCITY, or their reduced forms, whose lines have no labels.
void read_g96_vectors(FrameReader& reader, std::string_view block) {
    constexpr std::size_t label_width = 24, number_width = 15;
    const std::size_t first = block.ends_with("RED") ? 0 : label_width;
    while (const auto line = next_in_block(reader)) {
        // Numbers that fill their columns touch; those typed by hand may ignore the columns.
        const Words words = split(columns(*line, first, line->size()));
        const Vec3 vector =
            words.size() == 3
                ? Vec3{reader.number(words[0]), reader.number(words[1]), reader.number(words[2])}
                : reader.vector(*line, first, number_width);
        if (block.starts_with("VELOCITY")) {
            reader.frame.velocities.push_back(vector);
            continue;
        }
        if (first == 0) reader.frame.name_width = 0;
        reader.add_atom(columns(*line, 12, reader.frame.name_width), vector);
    }
}

}  // namespace

std::string_view Coordinates::Label::name() const {
    return {letters.data(), std::ranges::find(letters, '\0')};
}

std::string_view fault_of(const Box& box) {
    constexpr double thinnest = 1e-6;
    if (box.a.y != 0 || box.a.z != 0 || box.b.z != 0) {
        return "the first box vector must lie along x, and the second in the xy plane";
    }
    if (box.a.x > thinnest && box.b.y > thinnest && box.c.z > thinnest) return {};
    return "the box has no volume; Tessera needs a periodic box";
}

Box straightened(Box box) {
    const auto straighten = [](Vec3& vector, Vec3 base, int axis) {
        constexpr double margin = 1.001;
        const double lean = vector[axis] / base[axis];
        if (std::abs(lean) > 0.5 * margin) vector -= std::rint(lean) * base;
    };
    straighten(box.c, box.b, 1);
    straighten(box.c, box.a, 0);
    straighten(box.b, box.a, 0);
    return box;
}

std::optional<Coordinates> read_gro(const TextFile& file, Problems& problems, BoxNeed need) {
    FrameReader reader(file, 5, need, problems);
    reader.lines.next();
    const Words words = split(reader.lines.next().value_or(""));
    const std::int64_t count = words.empty() ? -1 : to_whole_number(words[0]).value_or(-1);
    if (count < 0) {
        reader.fail("a .gro file starts with a title and then the number of atoms");
    } else if (count > limits::atoms) {
        reader.fail(format("the system passes the limit of {} atoms", limits::atoms));
    } else if (read_gro_atoms(reader, static_cast<int>(count))) {
        read_gro_box(reader);
    }
    return reader.result();
}

std::optional<Coordinates> read_pdb(const TextFile& file, Problems& problems, BoxNeed need) {
    FrameReader reader(file, 4, need, problems);
    bool has_cell = false;
    while (const auto line = reader.lines.next()) {
        if (line->starts_with("ATOM") || line->starts_with("HETATM")) {
            reader.add_atom(columns(*line, 12, 4), angstrom * reader.vector(*line, 30, 8));
        } else if (line->starts_with("CRYST1")) {
            read_unit_cell(reader, *line);
            has_cell = true;
        } else if (line->starts_with("ENDMDL")) {
            break;
        }
    }
    if (!has_cell && need == BoxNeed::required)
        problems.error(file.start, "there is no CRYST1 line to give the box");
    return reader.result();
}

std::optional<Coordinates> read_g96(const TextFile& file, Problems& problems, BoxNeed need) {
    FrameReader reader(file, 5, need, problems);
    const Coordinates& frame = reader.frame;
    bool has_box = false;
    while (const auto line = reader.lines.next()) {
        const std::string_view block = trimmed(*line);
        if (block.empty() || block.starts_with('#')) continue;
        const bool has_positions = block == "POSITION" || block == "POSITIONRED";
        if ((has_positions || block == "TIMESTEP") && !frame.positions.empty()) break;
        if (has_positions || block == "VELOCITY" || block == "VELOCITYRED") {
            read_g96_vectors(reader, block);
        } else if (block == "BOX") {
            std::string numbers;
            while (const auto part = next_in_block(reader)) numbers += std::string(*part) + ' ';
            reader.set_box(reader.leading_numbers(numbers));
            has_box = true;
        } else {
            while (next_in_block(reader)) continue;
        }
    }
    if (frame.positions.empty()) {
        reader.fail("there is no POSITION block");
    } else if (!frame.velocities.empty() && frame.velocities.size() != frame.positions.size()) {
        reader.fail(format("there are {} positions, but {} velocities", frame.positions.size(),
                           frame.velocities.size()));
    } else if (!has_box) {
        reader.lack_box("there is no BOX block");
    }
    return reader.result();
}

std::optional<Coordinates> read_coordinates(const std::filesystem::path& path, Problems& problems,
                                            BoxNeed need) {
    const std::string extension = lower_case(path.extension().string());
    for (const char* other : {".esp", ".tpr", ".cpt", ".xtc", ".trr", ".cif", ".gz"}) {
        if (extension != other) continue;
        problems.error(problems.place_of(path), "coordinates must be a .gro, .g96 or .pdb file");
        return std::nullopt;
    }
    const std::optional<TextFile> file = read_text(path, problems);
    if (!file) return std::nullopt;
    if (extension == ".g96") return read_g96(*file, problems, need);
    const bool is_pdb = extension == ".pdb" || extension == ".ent" || extension == ".brk";
    return is_pdb ? read_pdb(*file, problems, need) : read_gro(*file, problems, need);
}

}  // namespace tessera::deck
