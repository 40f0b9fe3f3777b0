#pragma once

#include "deck/text.h"
#include "model/box.h"

namespace tessera::deck {

/// The first frame of a coordinate file.
struct Coordinates {
    struct Label {
        std::array<char, 5> letters{};  // the atom's name, padded with zeros
        int line = 0;

        std::string_view name() const;
    };

    Place start;
    std::size_t name_width = 0;  // longer names are cut short
    std::vector<Label> labels;
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;  // may be empty
    Box box;                       // brought into GROMACS's form
    Place box_place;
};

/// The readers return nothing if the file has errors.
std::optional<Coordinates> read_gro(const TextFile& file, Problems& problems);
std::optional<Coordinates> read_pdb(const TextFile& file, Problems& problems);

/// Chooses the format by the file's extension.
std::optional<Coordinates> read_coordinates(const std::filesystem::path& path, Problems& problems);

}  // namespace tessera::deck
