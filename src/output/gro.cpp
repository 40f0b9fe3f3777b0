#include "output/gro.h"

#include <charconv>

#include "output/atom_names.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr std::size_t label_width = 5;
constexpr std::size_t number_width = 8;
constexpr int label_limit = 100000;
constexpr std::size_t bytes_per_write = 1 << 20;

void put_right(std::string& text, std::string_view field, std::size_t width) {
    field = field.substr(0, width);
    text.append(width - field.size(), ' ');
    text += field;
}

void put_left(std::string& text, std::string_view field, std::size_t width) {
    field = field.substr(0, width);
    text += field;
    text.append(width - field.size(), ' ');
}

/// A number too long for its column loses decimals, so that the columns stay where they are.
void put_vector(std::string& text, Vec3 vector, int decimals) {
    for (const double value : {vector.x, vector.y, vector.z}) {
        char digits[32];
        const double bounded = std::clamp(value, -999999.0, 999999.0);
        char* end =
            std::to_chars(digits, std::end(digits), bounded, std::chars_format::fixed, decimals)
                .ptr;
        put_right(text, {digits, end}, number_width);
    }
}

std::string box_line(const Box& box) {
    const auto three = [](double a, double b, double c) {
        return format(" {:9.5f} {:9.5f} {:9.5f}", a, b, c);
    };
    std::string line = three(box.a.x, box.b.y, box.c.z);
    if (box.is_triclinic()) line += three(0, 0, box.b.x) + three(0, box.c.x, box.c.y);
    return line + '\n';
}

}  // namespace

void write_gro(File& file, const System& system, const Frame& frame) {
    std::string text = format("{}\n{:5}\n", system.title.substr(0, system.title.find('\n')),
                              frame.positions.size());
    for_each_numbered_atom(system, [&](const Atom& atom, int index, int residue) {
        put_right(text, std::to_string(residue % label_limit), label_width);
        put_left(text, atom.residue_name, label_width);
        put_right(text, atom.name, label_width);
        put_right(text, std::to_string((index + 1) % label_limit), label_width);
        put_vector(text, frame.positions[index], 3);
        if (!frame.velocities.empty()) put_vector(text, frame.velocities[index], 4);
        text += '\n';
        if (text.size() < bytes_per_write) return;
        file.append(text);
        text.clear();
    });
    file.append(text + box_line(frame.box));
}

}  // namespace tessera::output
