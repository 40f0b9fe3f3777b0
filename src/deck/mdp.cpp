#include "deck/mdp.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tessera::deck {
namespace {

using Support = MdpOption::Support;

/// The options of the pull code's groups and coordinates are listed for the number 1.
struct NumberedName {
    std::string listed;
    std::string number;  // empty for other options
};

NumberedName without_number(std::string_view name) {
    const std::string key = folded(name);
    const std::size_t first = name.find_first_of("0123456789");
    const bool is_numbered = key.starts_with("pullgroup") || key.starts_with("pullcoord");
    if (!is_numbered || first == std::string_view::npos || name[first] == '0')
        return {std::string(name)};
    const std::size_t end = std::min(name.find_first_not_of("0123456789", first), name.size());
    return {format("{}1{}", name.substr(0, first), name.substr(end)),
            std::string(name.substr(first, end - first))};
}

struct OptionIndex {
    NameMap<const MdpOption*> by_name;
    std::vector<std::pair<std::string, const MdpOption*>> by_prefix;
    Words names;
    Words switches = {"pull"};  // options that turn on methods whose own options may be ignored

    OptionIndex() {
        for (const MdpOption& option : mdp_options()) {
            if (option.support == Support::off_only) switches.push_back(option.names);
            for (const std::string_view name : split(option.names)) {
                if (name.ends_with('*')) {
                    by_prefix.emplace_back(folded(name.substr(0, name.size() - 1)), &option);
                } else {
                    by_name[folded(name)] = &option;
                    names.push_back(name);
                }
            }
        }
    }

    const MdpOption* find(std::string_view name) const {
        const std::string key = folded(without_number(name).listed);
        if (const auto found = by_name.find(key); found != by_name.end()) return found->second;
        for (const auto& [prefix, option] : by_prefix) {
            if (key.starts_with(prefix)) return option;
        }
        return nullptr;
    }
};

const OptionIndex& option_index() {
    static const OptionIndex index;
    return index;
}

const MdpOption& option_named(std::string_view name) {
    const MdpOption* option = option_index().find(name);
    if (!option || option->names != without_number(name).listed)
        throw std::logic_error(format("no option {}", name));
    return *option;
}

/// A keyword's folded form, with true and false read as yes and no.
std::string keyword_key(std::string_view word) {
    const std::string key = folded(word);
    return key == "true" ? "yes" : key == "false" ? "no" : key;
}

/// Such as "rotaton = yes", which would pass for one of the ignored rot-* options.
bool is_misspelt_switch(std::string_view name, std::string_view text) {
    return keyword_key(text) == "yes" &&
           !option_index().by_name.contains(folded(without_number(name).listed)) &&
           !suggestion(name, option_index().switches).empty();
}

bool is_off(const MdpOption& option, std::string_view text) {
    if (option.fallback != "0") return keyword_key(text) == option.fallback;
    return std::ranges::all_of(split(text), [](auto word) { return to_number(word) == 0.0; });
}

}  // namespace

Mdp::Mdp(const TextFile& file, const std::vector<std::string>& overrides, Problems& problems)
    : start_(file.start), problems_(problems) {
    Lines lines(file);
    while (const auto line = lines.next()) {
        const std::string_view content = without_comment(*line);
        if (!content.empty()) assign(content, lines.place(), false);
    }
    for (const std::string& assignment : overrides) assign(assignment, {"--set"}, true);
    refuse_missing_methods();
    if (!flag("pull")) return;
    for (const auto& [name, where] : unknown_pull_options_)
        problems_.error(where, "unknown option '{}'{}", name,
                        suggestion(name, option_index().names));
}

void Mdp::assign(std::string_view line, Place place, bool overrides) {
    const std::size_t equals = line.find('=');
    const std::string_view name = trimmed(line.substr(0, equals));
    if (equals == std::string_view::npos || name.empty()) {
        return problems_.error(place, "expected 'option = value', not '{}'", line);
    }
    const std::string_view text = trimmed(line.substr(equals + 1));
    if (text.empty() && !overrides) return;
    const MdpOption* option = option_index().find(name);
    if (!option || is_misspelt_switch(name, text)) {
        return problems_.error(place, "unknown option '{}'{}", name,
                               suggestion(name, option_index().names));
    }
    if (option->names == "pull*") unknown_pull_options_.emplace(name, place);
    if (option->support == Support::ignored) return;
    std::string key(option->support == Support::renamed ? option->fallback : option->names);
    if (const std::string digits = without_number(name).number; !digits.empty())
        key.replace(key.find('1'), 1, digits);
    if (overrides) values_.erase(key);
    if (text.empty()) return;
    if (const auto [first, is_new] = values_.emplace(key, Value{std::string(text), place});
        !is_new) {
        problems_.error(place, "{} is already set on line {}", key, first->second.place.line);
    }
}

void Mdp::refuse_missing_methods() const {
    for (const MdpOption& option : mdp_options()) {
        const std::string_view name = option.names;
        if (option.support != Support::off_only || is_off(option, text(name))) continue;
        reject(name, format("Tessera does not support {}; --set {}={} runs the deck without",
                            option.remark, name, option.fallback));
    }
}

Place Mdp::place(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? start_ : found->second.place;
}

std::string_view Mdp::text(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? option_named(name).fallback : found->second.text;
}

void Mdp::reject(std::string_view name, std::string_view why) const {
    problems_.error(place(name), "{} = {}: {}", name, text(name), why);
}

std::optional<double> Mdp::checked(std::string_view name, std::string_view word,
                                   Range range) const {
    const std::optional<double> value = to_number(word);
    if (value && *value >= range.lowest) return value;
    reject(name, value ? format("it must be {}", range.description) : why_not_a_number(word));
    return std::nullopt;
}

double Mdp::number(std::string_view name, Range range) const {
    const double fallback = to_number(option_named(name).fallback).value();
    if (words(name).size() == 1) return checked(name, text(name), range).value_or(fallback);
    reject(name, "it takes one number");
    return fallback;
}

std::vector<double> Mdp::numbers(std::string_view name, Range range) const {
    std::vector<double> values;
    for (const std::string_view word : words(name)) {
        values.push_back(checked(name, word, range).value_or(1));
    }
    return values;
}

std::int64_t Mdp::long_integer(std::string_view name, Range range) const {
    constexpr double largest_exact = 9e15;
    const double value = number(name, range);
    const std::optional<std::int64_t> whole = to_integer(text(name));
    if (whole && static_cast<double>(*whole) == value) return *whole;
    if (value == std::rint(value) && std::abs(value) < largest_exact) return std::llrint(value);
    reject(name, "it must be a whole number");
    return to_integer(option_named(name).fallback).value();
}

int Mdp::integer(std::string_view name, Range range) const {
    const std::int64_t value = long_integer(name, range);
    if (std::in_range<int>(value)) return static_cast<int>(value);
    reject(name, "it is too large");
    return static_cast<int>(to_integer(option_named(name).fallback).value());
}

std::string_view Mdp::keyword(std::string_view name) const {
    const MdpOption& option = option_named(name);
    const std::string key = keyword_key(text(name));
    const auto matches = [&](std::string_view word) { return folded(word) == key; };
    const Words accepted = split(option.keywords);
    if (const auto found = std::ranges::find_if(accepted, matches); found != accepted.end()) {
        return *found;
    }
    const std::string choices = join(accepted, ", ");
    if (std::ranges::none_of(split(option.refused), matches)) {
        reject(name, format("the choices are {}{}", choices, suggestion(text(name), accepted)));
    } else if (accepted.size() == 1) {
        reject(name, format("Tessera does not support this, only --set {}={}", name, choices));
    } else {
        reject(name, format("Tessera does not support this, only {}", choices));
    }
    return option.fallback;
}

}  // namespace tessera::deck
