#include "deck/tpr/contents.h"

#include "deck/limits.h"

namespace tessera::deck::tpr {
namespace {

struct Header {
    int atoms = 0;
    int baths = 0;
    bool has_velocities = false;
    bool has_forces = false;
};

void check_version(int version, std::string_view writer) {
    if (version >= since::gromacs_2018 && version <= since::gromacs_2026) return;
    const char* way_on =
        version < since::gromacs_2018
            ? "with one of those, 'gmx convert-tpr -s OLD.tpr -nsteps N -o NEW.tpr' rewrites it"
            : "make it with the grompp of one of those, or give the text files with -f, -p and -c";
    throw Unreadable{format(
        "the file is of GROMACS {} and has format {}, but Tessera reads formats {} to {}, of "
        "GROMACS 2018 to 2026; {}",
        writer, version, since::gromacs_2018, since::gromacs_2026, way_on)};
}

Header read_header(Stream& in) {
    constexpr std::string_view greeting = "VERSION ";
    const std::string_view writer = in.text().substr(greeting.size(), limits::stored_name);
    in.layout.real_size = in.integer();
    in.require(in.layout.real_size == 4 || in.layout.real_size == 8, "the precision is unknown");
    in.layout.version = in.integer();
    check_version(in.layout.version, writer);
    in.skip_integers(1);  // the generation, which tells older programs whether to try
    if (in.text() != "release" || writer.starts_with("2020-beta")) {
        throw Unreadable{
            format("the file is of a modified or early GROMACS {} with a format of its own; make "
                   "it with a "
                   "released grompp, or give the text files with -f, -p and -c",
                   writer)};
    }
    Header header;
    header.atoms = in.count(12);
    in.require(header.atoms > 0 && header.atoms <= limits::atoms, "the number of atoms is wrong");
    header.baths = in.count(4);
    in.skip_integers(1);  // the lambda state and lambda, which the run parameters have too
    in.skip_reals(1);
    const bool has_parameters = in.flag(), has_topology = in.flag(), has_positions = in.flag();
    header.has_velocities = in.flag();
    header.has_forces = in.flag();
    in.require(in.flag() && has_parameters && has_topology && has_positions,
               "a part that a run needs is missing");
    if (in.has(since::packed_body)) {
        in.require_room(in.long_integer(), 1);
        in.layout.is_packed = true;
    }
    return header;
}

}  // namespace

Contents decode(std::string_view bytes) {
    Stream in(bytes);
    if (bytes.size() < 16 || !bytes.substr(8).starts_with("VERSION ") ||
        !Stream(bytes).text().starts_with("VERSION ")) {
        throw Unreadable{"this is not a .tpr file, as gmx grompp writes them"};
    }
    const Header header = read_header(in);
    Contents contents{in.layout.version};

    in.part = "box";
    const std::vector<Vec3> box = in.vectors(3);
    contents.box = {box[0], box[1], box[2]};
    in.skip_reals(9);  // its shape
    contents.box_velocity = in.matrix();
    in.skip_reals(header.baths);

    contents.topology = read_stored_topology(in, header.atoms);

    in.part = "coordinates";
    contents.positions = in.vectors(header.atoms);
    if (header.has_velocities) contents.velocities = in.vectors(header.atoms);
    if (header.has_forces) in.skip_reals(3L * header.atoms);

    contents.parameters = read_run_parameters(in, contents.topology);
    constexpr std::size_t most_padding = 3;
    in.require(in.bytes_left() <= most_padding, "more follows the last of them");
    return contents;
}

}  // namespace tessera::deck::tpr
