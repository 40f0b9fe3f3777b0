#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/box.h"
#include "support/arithmetic.h"

namespace tessera::output {

// XDR (RFC 4506) is the encoding of XTC, TRR and EDR: big-endian, in units of four bytes.

class XdrWriter {
public:
    const std::string& bytes() const { return bytes_; }

    void put_int(std::int32_t value) {
        const char word[] = {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
                             static_cast<char>(value >> 8), static_cast<char>(value)};
        bytes_.append(word, sizeof word);
    }

    void put_long(std::int64_t value) {
        put_int(static_cast<std::int32_t>(value >> 32));
        put_int(static_cast<std::int32_t>(value));
    }

    void put_float(double value) {
        put_int(std::bit_cast<std::int32_t>(static_cast<float>(value)));
    }
    void put_double(double value) { put_long(std::bit_cast<std::int64_t>(value)); }

    void put_vectors(std::span<const Vec3> vectors) {
        for (const Vec3& vector : vectors) {
            for (const double component : {vector.x, vector.y, vector.z}) put_float(component);
        }
    }

    void put_box(const Box& box) { put_vectors(Matrix3{box.a, box.b, box.c}); }

    void put_string(std::string_view text) {
        put_int(size_of(text));
        bytes_ += text;
        bytes_.resize(round_up<std::size_t>(bytes_.size(), 4));
    }

private:
    std::string bytes_;
};

/// The data ended in the middle of a value.
class XdrEnd : public std::runtime_error {
public:
    XdrEnd() : std::runtime_error("the file ends early") {}
};

class XdrReader {
public:
    explicit XdrReader(std::string_view bytes) : rest_(bytes) {}

    std::int64_t bytes_left() const { return std::ssize(rest_); }

    std::string_view take(std::size_t count) {
        if (count > rest_.size()) throw XdrEnd();
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::int32_t get_int() { return static_cast<std::int32_t>(get_bytes(4)); }
    std::int64_t get_long() { return static_cast<std::int64_t>(get_bytes(8)); }
    double get_float() { return std::bit_cast<float>(get_int()); }
    double get_double() { return std::bit_cast<double>(get_long()); }

    std::string get_string() {
        const std::size_t length = get_bytes(4);
        return std::string(take(round_up<std::size_t>(length, 4)).substr(0, length));
    }

private:
    std::uint64_t get_bytes(int count) {
        std::uint64_t value = 0;
        for (const unsigned char byte : take(count)) value = value << 8 | byte;
        return value;
    }

    std::string_view rest_;
};

}  // namespace tessera::output
