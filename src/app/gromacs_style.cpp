#include "app/gromacs_style.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

/// A negative number is a value.
bool names_an_option(const std::string& word) {
    return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
           std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

std::string_view without_dashes(std::string_view word) {
    return word.substr(word.starts_with("--") ? 2 : 1);
}

Words split_at_commas(const std::string& text) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
    return parts;
}

bool is_switched_on(const std::string& word, const Words& values) {
    if (values.empty()) return true;
    const auto is_among = [&](const Words& spellings) {
        return values.size() == 1 && std::ranges::count(spellings, values.front()) > 0;
    };
    if (is_among({"yes", "true", "1"})) return true;
    if (is_among({"no", "false", "0"})) return false;
    throw InputError(format("{} takes yes, no or nothing, not '{}'", word, values.back()));
}

/// In the form that the option's target takes.
Words values_for(const Option& option, const std::string& word, Words values) {
    if (option.is_flag()) {
        const bool is_negated = without_dashes(word) != without_dashes(names_of(option).front());
        return {is_switched_on(word, values) != is_negated ? "true" : "false"};
    }
    const bool is_list = std::holds_alternative<Words*>(option.target);
    const bool may_be_bare =
        !option.comma_separated &&
        (is_list || std::holds_alternative<std::optional<std::string>*>(option.target));
    if (values.empty() && !may_be_bare) throw InputError(format("{} needs a value", word));
    if (values.size() > 1 && (!is_list || option.comma_separated))
        throw InputError(format("{} takes one value, but '{}' follows it", word, values[1]));
    if (values.empty()) return {""};
    return option.comma_separated ? split_at_commas(values.front()) : values;
}

const Option& option_named(const Usage& usage, const std::string& word) {
    for (const Option& option : usage.options) {
        if (has_flag(names_of(option), {without_dashes(word)})) return option;
    }
    throw InputError(format("there is no option {}\nRun with -h for the usage.", word));
}

}  // namespace

Words names_of(const Option& option) {
    return split_at_commas(option.names);
}

bool has_flag(const Words& words, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(words, [&](const std::string& word) {
        return names_an_option(word) && std::ranges::count(names, without_dashes(word)) > 0;
    });
}

void read_gromacs_style(const Usage& usage, const Words& words,
                        const std::function<void(const Option&, const Words&)>& store) {
    if (!words.empty() && !names_an_option(words.front()))
        throw InputError(
            format("'{}' follows no option\nRun with -h for the usage.", words.front()));
    std::set<const Option*> given;
    for (auto word = words.begin(); word != words.end();) {
        const Option& option = option_named(usage, *word);
        if (!given.insert(&option).second) throw InputError(format("{} is given twice", *word));
        const auto next = std::find_if(word + 1, words.end(), names_an_option);
        store(option, values_for(option, *word, {word + 1, next}));
        word = next;
    }
}

std::string gromacs_style_help(const CommandEntry& entry, const Usage& usage) {
    std::string text =
        format("{}\nUsage: tessera {} [OPTIONS]\n\nOptions:\n", entry.summary, entry.name);
    const auto add = [&](const std::string& names, const std::string& help) {
        text += format("  {:<27} {}\n", names, help);
    };
    add("-h,--help", "Print this help message and exit");
    for (const Option& option : usage.options) {
        std::string value;
        for (const std::string& choice : option.choices)
            value += (value.empty() ? "" : "|") + choice;
        if (!option.help.empty())
            add(option.names + " " + (value.empty() ? option.value_name : value), option.help);
    }
    text += format("\n{}\n\nExamples:\n", usage.remarks);
    for (const std::string& example : usage.examples) text += format("  {}\n", example);
    return text;
}

}  // namespace tessera::app
