#pragma once

#include "deck/text.h"
#include "model/box.h"

namespace tessera::deck {

/// Why a box cannot be used, or nothing.
std::string_view fault_of(const Box& box);

/// Reduces each vector's skew to at most half of an earlier one, with GROMACS's margin.
Box straightened(Box box);

/// The first frame of a coordinate file.
struct Coordinates {
    struct Label {
        std::array<char, 5> letters{};  // the atom's name, padded with zeros
        int line = 0;

        std::string_view name() const;
    };

    Place start;
    std::size_t name_width = 0;  // longer names are cut short; zero if the file has none
    std::vector<Label> labels;
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;  // may be empty
    Box box;  // brought into GROMACS's form; zero if it is optional and missing
    Place box_place;
};

enum class BoxNeed { required, optional };

/// The readers return nothing if the file has errors.
std::optional<Coordinates> read_gro(const TextFile& file, Problems& problems,
                                    BoxNeed need = BoxNeed::required);
std::optional<Coordinates> read_pdb(const TextFile& file, Problems& problems,
                                    BoxNeed need = BoxNeed::required);
std::optional<Coordinates> read_g96(const TextFile& file, Problems& problems,
                                    BoxNeed need = BoxNeed::required);

/// Chooses the format by the file's extension.
std::optional<Coordinates> read_coordinates(const std::filesystem::path& path, Problems& problems,
                                            BoxNeed need = BoxNeed::required);

}  // namespace tessera::deck
