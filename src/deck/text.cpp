#include "deck/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

namespace tessera::deck {
namespace {

namespace fs = std::filesystem;

/// Decks are ASCII outside their comments, so other characters need not survive.
std::string from_utf16(std::string_view bytes, bool little_endian) {
    std::string text;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
        const char low = bytes[little_endian ? at : at + 1];
        const char high = bytes[little_endian ? at + 1 : at];
        text += high != 0 ? '?' : low == '\xA0' ? ' ' : low;
    }
    return text;
}

void replace_all(std::string& text, std::string_view old_text, char letter) {
    std::size_t kept = text.find(old_text);
    if (kept == std::string::npos) return;
    for (std::size_t at = kept; at < text.size();) {
        const bool matches = std::string_view(text).substr(at).starts_with(old_text);
        text[kept++] = matches ? letter : text[at];
        at += matches ? old_text.size() : 1;
    }
    text.resize(kept);
}

void normalise(std::string& text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    constexpr std::string_view no_break_space = "\xC2\xA0";
    constexpr std::string_view minus_sign = "\xE2\x88\x92";
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        text = from_utf16(text, text[0] == '\xFF');
    }
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.ends_with('\x1A')) text.pop_back();  // DOS's end of file
    replace_all(text, "\r\r\n", '\n');
    replace_all(text, "\r\n", '\n');
    replace_all(text, "\r", '\n');
    replace_all(text, no_break_space, ' ');
    replace_all(text, minus_sign, '-');
}

std::string_view without_plus(std::string_view word) {
    return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

}  // namespace

std::string read_bytes(const fs::path& path, std::string& bytes) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return error.message();
    if (!fs::is_regular_file(status) && !fs::is_fifo(status)) return "it is not a file";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                               std::fclose);
    if (!file) return std::strerror(errno);
    if (const auto size = fs::file_size(path, error); !error) bytes.reserve(size);
    std::vector<char> block(1 << 16);
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
        bytes.append(block.data(), count);
    }
    return std::ferror(file.get()) ? std::strerror(errno) : "";
}

std::optional<TextFile> read_text(const fs::path& path, Problems& problems, Place named_at) {
    TextFile file{problems.place_of(path)};
    std::string failure = read_bytes(path, file.text);
    normalise(file.text);
    if (failure.empty() && file.text.find('\0') != std::string::npos) failure = "it is not text";
    if (failure.empty()) return file;
    problems.error(named_at, "cannot read '{}': {}", path.string(), failure);
    return std::nullopt;
}

std::optional<std::string_view> Lines::next() {
    if (rest_.empty()) return std::nullopt;
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++place_.line;
    return line;
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view without_comment(std::string_view line) {
    return trimmed(line.substr(0, line.find(';')));
}

Words split(std::string_view text) {
    Words words;
    words.reserve(12);
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t start = at;
        while (at < text.size() && !is_space(text[at])) ++at;
        if (at > start) words.push_back(text.substr(start, at - start));
    }
    return words;
}

std::string join(std::span<const std::string_view> words, std::string_view separator) {
    std::string text;
    for (const std::string_view& word : words) {
        if (&word != words.data()) text += separator;
        text += word;
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), to_lower);
    return result;
}

std::string folded(std::string_view text) {
    std::string result = lower_case(text);
    std::erase_if(result, [](char letter) { return letter == '-' || letter == '_'; });
    return result;
}

std::optional<double> take_number(std::string_view& text) {
    const std::string_view digits = without_plus(text);
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::invalid_argument) return std::nullopt;
    if (error == std::errc::result_out_of_range) {
        value = std::strtod(std::string(digits.data(), end).c_str(), nullptr);
    }
    text.remove_prefix(end - text.data());
    return value;
}

std::optional<double> to_number(std::string_view word) {
    const std::optional<double> value = take_number(word);
    return value && word.empty() && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view word) {
    word = without_plus(word);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
    return value;
}

std::optional<std::int64_t> to_whole_number(std::string_view word) {
    const std::size_t last = word.find_last_not_of('0');
    return to_integer(last < word.size() && word[last] == '.' ? word.substr(0, last) : word);
}

std::string why_not_a_number(std::string_view word) {
    if (word.empty()) return "a number is missing";
    std::string_view rest = word;
    const std::optional<double> value = take_number(rest);
    if (value && rest.empty()) return format("'{}' is not a finite number", word);
    if (rest.size() > 1 && rest[0] == ',' && is_digit(rest[1])) {
        return format("'{}' has a comma; numbers are written with a decimal point", word);
    }
    return format("'{}' is not a number", word);
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
    std::vector<std::size_t> row(second.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : first) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == second[at - 1] ? 0 : 1);
            diagonal = row[at];
            row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
        }
    }
    return row.back();
}

std::string suggestion(std::string_view word, std::span<const std::string_view> names) {
    constexpr std::size_t longest_name = 100;
    constexpr std::size_t most_edits = 3;
    const std::string key = folded(word.substr(0, longest_name));
    std::size_t nearest = std::clamp<std::size_t>(key.size() / 2, 1, most_edits) + 1;
    std::string advice;
    for (const std::string_view name : names) {
        const std::string other = folded(name);
        if (other.size() >= key.size() + nearest || key.size() >= other.size() + nearest) continue;
        if (const std::size_t distance = edit_distance(key, other); distance < nearest) {
            nearest = distance;
            advice = format("; did you mean '{}'?", name);
        }
    }
    return advice;
}

}  // namespace tessera::deck
