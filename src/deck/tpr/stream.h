#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/vec3.h"

namespace tessera::deck::tpr {

/// The versions of the format at which its layout changed, and the releases that bound them.
namespace since {
inline constexpr int gromacs_2018 = 112;
inline constexpr int no_implicit_solvent = 113;
inline constexpr int pull_previous_centre = 114;
inline constexpr int pull_averages = 116;
inline constexpr int density_fitting = 117;
inline constexpr int site_2fd = 118;
inline constexpr int packed_body = 119;
inline constexpr int exclusion_group = 120;
inline constexpr int site_1 = 121;
inline constexpr int multiple_time_steps = 122;
inline constexpr int no_acceleration = 123;
inline constexpr int pull_expressions = 124;
inline constexpr int gapsys = 125;
inline constexpr int acceleration_again = 126;
inline constexpr int shorter_thole = 127;
inline constexpr int no_atom_type_list = 128;
inline constexpr int ensemble_temperature = 129;
inline constexpr int awh_growth_factor = 130;
inline constexpr int mass_repartitioning = 131;
inline constexpr int awh_metric_scaling = 132;
inline constexpr int gromacs_2024 = 133;
inline constexpr int restricted_state_b = 134;
inline constexpr int several_centres = 135;
inline constexpr int histogram_counts = 136;
inline constexpr int neural_networks = 137;
inline constexpr int gromacs_2026 = 138;
}  // namespace since

/// A file that cannot be read to its end.
struct Unreadable {
    std::string message;
};

/// Takes big-endian values off a .tpr file. It never reads past the end, and believes no count
/// that the remaining bytes could not hold. Every fault throws Unreadable.
class Stream {
public:
    struct Layout {
        int version = 0;
        int real_size = 4;
        bool is_packed = false;  // if not, it is XDR, where every value takes four bytes or more
    };

    explicit Stream(std::string_view bytes) : bytes_(bytes) {}

    Layout layout;
    const char* part = "header";  // named in errors

    bool has(int version) const { return layout.version >= version; }
    std::size_t bytes_left() const { return bytes_.size() - at_; }

    int integer() { return static_cast<std::int32_t>(number(4)); }
    std::int64_t long_integer() { return static_cast<std::int64_t>(number(8)); }
    int short_integer() { return static_cast<std::uint16_t>(number(layout.is_packed ? 2 : 4)); }
    std::uint8_t byte() { return static_cast<std::uint8_t>(number(layout.is_packed ? 1 : 4)); }
    bool flag() { return number(layout.is_packed ? 1 : 4) != 0; }

    /// A finite number of 4 or 8 bytes.
    double floating(int size);
    double real() { return floating(layout.real_size); }
    Vec3 vector();
    Matrix3 matrix() { return {{vector(), vector(), vector()}}; }
    std::string_view text();

    /// The number of items that follow, each of at least that many bytes.
    int count(std::size_t item_size);
    int index(std::int64_t end, std::string_view of_what);

    std::vector<int> indices(std::int64_t count, std::int64_t end, std::string_view of_what);
    std::vector<Vec3> vectors(std::int64_t count);

    void skip_integers(std::int64_t count) { take(count, 4); }
    void skip_reals(std::int64_t count) { take(count, layout.real_size); }
    void skip_doubles(std::int64_t count) { take(count, 8); }

    void require(bool condition, std::string_view fault) const;
    void require_room(std::int64_t count, std::size_t item_size) const;
    [[noreturn]] void fail(std::string_view fault) const;

private:
    std::string_view take(std::int64_t count, std::size_t item_size = 1);
    std::uint64_t number(int size);

    std::string_view bytes_;
    std::size_t at_ = 0;
};

}  // namespace tessera::deck::tpr
