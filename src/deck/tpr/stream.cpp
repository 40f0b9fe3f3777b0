#include "deck/tpr/stream.h"

#include <bit>
#include <cmath>

#include "deck/limits.h"
#include "support/format.h"

namespace tessera::deck::tpr {

void Stream::fail(std::string_view fault) const {
    throw Unreadable{
        format("the file is damaged or cut short: in its {}, at byte {}, {}", part, at_, fault)};
}

void Stream::require(bool condition, std::string_view fault) const {
    if (!condition) fail(fault);
}

void Stream::require_room(std::int64_t count, std::size_t item_size) const {
    if (count < 0) fail("a count is negative");
    if (static_cast<std::uint64_t>(count) > bytes_left() / item_size) {
        fail(format("more must follow than the {} bytes that are left", bytes_left()));
    }
}

std::string_view Stream::take(std::int64_t count, std::size_t item_size) {
    require_room(count, item_size);
    const std::string_view taken = bytes_.substr(at_, count * item_size);
    at_ += taken.size();
    return taken;
}

std::uint64_t Stream::number(int size) {
    std::uint64_t value = 0;
    for (const unsigned char next : take(size)) value = value << 8 | next;
    return value;
}

double Stream::floating(int size) {
    const double value =
        size == 4 ? std::bit_cast<float>(integer()) : std::bit_cast<double>(long_integer());
    if (!std::isfinite(value)) fail("a number is not finite");
    return value;
}

Vec3 Stream::vector() {
    return {real(), real(), real()};
}

std::string_view Stream::text() {
    if (layout.is_packed) return take(long_integer());
    skip_integers(1);  // the length with a final zero
    const int length = integer();
    const std::string_view letters = take(length);
    take(-length & 3);
    return letters;
}

int Stream::count(std::size_t item_size) {
    const int value = integer();
    require_room(value, item_size);
    return value;
}

int Stream::index(std::int64_t end, std::string_view of_what) {
    const int value = integer();
    if (value < 0 || value >= end) fail(format("there is no {} {}", of_what, value));
    return value;
}

std::vector<int> Stream::indices(std::int64_t count, std::int64_t end, std::string_view of_what) {
    require_room(count, 4);
    std::vector<int> values(count);
    for (int& value : values) value = index(end, of_what);
    return values;
}

std::vector<Vec3> Stream::vectors(std::int64_t count) {
    require_room(count, std::size_t{3} * layout.real_size);
    std::vector<Vec3> values(count);
    for (Vec3& value : values) {
        value = vector();
        if (length(value) > limits::coordinate) fail("a coordinate is too large");
    }
    return values;
}

}  // namespace tessera::deck::tpr
