#include "output/structure.h"

#include <numbers>

#include "output/atom_names.h"
#include "output/gro.h"
#include "support/format.h"

namespace tessera::output {
namespace {

std::string title_of(const System& system) {
    return system.title.substr(0, system.title.find('\n'));
}

double degrees_between(Vec3 first, Vec3 second) {
    return std::acos(dot(first, second) / (length(first) * length(second))) * 180 /
           std::numbers::pi;
}

std::string encode_pdb(const System& system, const Frame& frame) {
    constexpr double angstroms = 10;
    const Box& box = frame.box;
    std::string text =
        format("TITLE     {}\nCRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n",
               title_of(system), angstroms * length(box.a), angstroms * length(box.b),
               angstroms * length(box.c), degrees_between(box.b, box.c),
               degrees_between(box.a, box.c), degrees_between(box.a, box.b));
    for_each_numbered_atom(system, [&](const Atom& atom, int index, int residue) {
        const Vec3 place = angstroms * frame.positions[index];
        text += format("ATOM  {:5} {:<4.4} {:>4.4} {:4}    ", (index + 1) % 100000,
                       atom.name.size() < 4 ? " " + atom.name : atom.name, atom.residue_name + " ",
                       residue % 10000);
        for (const double value : {place.x, place.y, place.z})
            text += format("{:8.3f}", value).substr(0, 8);  // far atoms lose decimals
        text += "  1.00  0.00\n";
    });
    return text + "END\n";
}

std::string encode_g96(const System& system, const Frame& frame) {
    const auto three = [](Vec3 row) {
        return format("{:15.9f}{:15.9f}{:15.9f}", row.x, row.y, row.z);
    };
    std::string text = format("TITLE\n{}\nEND\n", title_of(system));
    const auto add_block = [&](const char* heading, std::span<const Vec3> vectors) {
        text += heading;
        for_each_numbered_atom(system, [&](const Atom& atom, int index, int residue) {
            text += format("{:5} {:<5.5} {:<5.5}{:7}{}\n", residue % 100000, atom.residue_name,
                           atom.name, (index + 1) % 10000000, three(vectors[index]));
        });
        text += "END\n";
    };
    add_block("POSITION\n", frame.positions);
    if (!frame.velocities.empty()) add_block("VELOCITY\n", frame.velocities);
    const Box& box = frame.box;
    text += "BOX\n" + three(box.diagonal());
    if (box.is_triclinic()) text += three({0, 0, box.b.x}) + three({0, box.c.x, box.c.y});
    return text + "\nEND\n";
}

}  // namespace

void write_structure_as(const std::string& extension, File& file, const System& system,
                        const Frame& frame) {
    if (extension == ".pdb") {
        file.append(encode_pdb(system, frame));
    } else if (extension == ".g96") {
        file.append(encode_g96(system, frame));
    } else {
        write_gro(file, system, frame);
    }
}

}  // namespace tessera::output
