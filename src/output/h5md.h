#pragma once

#include <optional>
#include <vector>

#include "output/frame.h"
#include "output/hdf5_file.h"
#include "output/output_position.h"

namespace tessera::output {

/// An H5MD 1.1 trajectory. All its frames have the same fields.
///
/// A kill or a full disk can catch HDF5 halfway through rewriting its indices. Per-atom data is
/// never rewritten, so an OutputPosition keeps a copy of all else, and rewinding repairs the file.
class H5md {
public:
    struct Contents {
        int atoms = 0;
        bool velocities = false;
        bool forces = false;
        bool is_periodic_in_z = true;
    };

    /// Given an OutputPosition, appends to a file that has been rewound to it.
    H5md(const std::filesystem::path& path, const Contents& contents,
         const OutputPosition* position);

    void append(const Frame& frame);
    OutputPosition output_position();

private:
    void append_per_atom(const char* element, std::span<const Vec3> vectors);
    void count_as_mutable_up_to(std::int64_t end);

    File file_;
    Contents contents_;
    std::optional<hdf5::Object> root_;
    std::vector<ByteRange> mutable_ranges_;
    std::int64_t sorted_bytes_ = 0;  // bytes already classified as mutable or not
};

}  // namespace tessera::output
