#include "deck/tpr/option_writer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck::tpr {
namespace {

/// Text from the file must not end a line or begin a comment.
std::string on_one_line(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(
        line, [](unsigned char letter) { return letter < ' ' || letter == ';'; }, '?');
    return line;
}

}  // namespace

void append(std::string& list, std::string_view word) {
    if (!list.empty()) list += ' ';
    list += word;
}

void OptionWriter::set(std::string_view name, std::string_view value) {
    mdp += format("{} = {}\n", on_one_line(name), on_one_line(value));
}

std::string OptionWriter::add_group(std::string_view name, std::vector<int> atoms) {
    std::string word = on_one_line(name.empty() ? "group" : name.substr(0, limits::stored_name));
    std::ranges::replace(word, ' ', '_');
    for (;; word += '\'') {
        const auto [found, is_new] = group_named_.emplace(lower_case(word), size_of(index));
        if (is_new) break;
        if (index[found->second].atoms == atoms) return word;
    }
    index.push_back({word, std::move(atoms)});
    return word;
}

int OptionWriter::integers(std::string_view names) {
    int value = 0;
    for (const std::string_view name : split(names)) {
        value = in.integer();
        set(name, std::to_string(value));
    }
    return value;
}

void OptionWriter::long_integers(std::string_view names) {
    for (const std::string_view name : split(names)) set(name, std::to_string(in.long_integer()));
}

void OptionWriter::reals(std::string_view names) {
    for (const std::string_view name : split(names)) set(name, text_of(read_reals(1)));
}

void OptionWriter::doubles(std::string_view names) {
    for (const std::string_view name : split(names)) set(name, text_of(in.floating(8), 8));
}

bool OptionWriter::flags(std::string_view names) {
    bool value = false;
    for (const std::string_view name : split(names)) {
        value = in.flag();
        set(name, value ? "yes" : "no");
    }
    return value;
}

std::string_view OptionWriter::keyword(std::string_view name, std::string_view keywords) {
    const Words choices = split(keywords);
    const std::string_view chosen = choices[in.index(size_of(choices), name)];
    set(name, chosen);
    return chosen;
}

std::string OptionWriter::text_of(double value, int size) const {
    const bool is_float = size == 4 && std::abs(value) <= std::numeric_limits<float>::max() &&
                          static_cast<float>(value) == value;
    return is_float ? format("{}", static_cast<float>(value)) : format("{}", value);
}

std::string OptionWriter::text_of(std::span<const double> reals) const {
    std::string list;
    for (const double value : reals) append(list, text_of(value, in.layout.real_size));
    return list;
}

std::vector<double> OptionWriter::read_reals(std::int64_t count) {
    in.require_room(count, in.layout.real_size);
    std::vector<double> values(count);
    for (double& value : values) value = in.real();
    return values;
}

}  // namespace tessera::deck::tpr
