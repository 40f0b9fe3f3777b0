#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "deck/problems.h"

namespace tessera::deck {

using Words = std::vector<std::string_view>;

struct NameHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const {
        return std::hash<std::string_view>{}(name);
    }
};

template <class Value>
using NameMap = std::unordered_map<std::string, Value, NameHash, std::equal_to<>>;

/// A file's contents, with no byte-order mark and with every line ending in "\n" alone.
struct TextFile {
    Place start;
    std::string text;
};

/// Returns why the file cannot be read, or nothing.
std::string read_bytes(const std::filesystem::path& path, std::string& bytes);

/// An unreadable file is reported at `named_at`, the line that refers to it.
std::optional<TextFile> read_text(const std::filesystem::path& path, Problems& problems,
                                  Place named_at = {});

/// Steps through the lines of a file, which must outlive it.
class Lines {
public:
    explicit Lines(const TextFile& file) : rest_(file.text), place_(file.start) {}

    std::optional<std::string_view> next();

    /// The file and number of the line returned last.
    Place place() const { return place_; }

private:
    std::string_view rest_;
    Place place_;
};

// clang-format off
constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr char to_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }
constexpr bool is_letter(char letter) { return to_lower(letter) >= 'a' && to_lower(letter) <= 'z'; }
// clang-format on

std::string_view trimmed(std::string_view text);
std::string_view without_comment(std::string_view line);
Words split(std::string_view text);
std::string join(std::span<const std::string_view> words, std::string_view separator);
std::string lower_case(std::string_view text);

/// A name or keyword in lower case, without dashes and underscores.
std::string folded(std::string_view text);

/// Takes a number off the front of `text`. It may be infinite or NaN.
std::optional<double> take_number(std::string_view& text);

/// The whole word as a finite number.
std::optional<double> to_number(std::string_view word);
std::optional<std::int64_t> to_integer(std::string_view word);

/// Digits, perhaps with a point and zeros after them.
std::optional<std::int64_t> to_whole_number(std::string_view word);

/// Why to_number() fails on a word.
std::string why_not_a_number(std::string_view word);

/// How many letters must be added, removed or replaced to make one word of the other.
std::size_t edit_distance(std::string_view first, std::string_view second);

/// "; did you mean 'NAME'?" if one of the names is close to the word, or else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> names);

}  // namespace tessera::deck
