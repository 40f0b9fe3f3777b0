// The only file that includes CLI11, which is slow to compile.
#include "app/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "app/gromacs_flags.h"
#include "app/gromacs_style.h"
#include "gpu/selection.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

template <class Number>
requires std::is_arithmetic_v<Number>
void store(const Option& option, const std::string& text, Number& target) {
    const char* end = text.data() + text.size();
    if constexpr (std::is_same_v<Number, bool>) {
        target = text != "false";
    } else if (const auto [rest, error] = std::from_chars(text.data(), end, target);
               error != std::errc{} || rest != end || !std::isfinite(target)) {
        throw InputError(format("{} needs {}, not '{}'", option.names,
                                std::is_integral_v<Number> ? "a whole number" : "a number", text));
    }
}

void store(const Option&, const std::string& text, std::string& target) {
    target = text;
}

template <class Value>
void store(const Option& option, const std::string& text, std::optional<Value>& target) {
    store(option, text, target.emplace());
}

void store(const Option&, const std::string& text, std::filesystem::path& target) {
    target = text;
}

void store(const Option&, const std::string& text, std::vector<std::string>& target) {
    target.push_back(text);
}

void store_all(const Option& option, const std::vector<std::string>& texts) {
    if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target))
        (*list)->clear();
    for (const std::string& text : texts) {
        if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
            throw InputError(format("{} takes one of {}, not '{}'", option.names,
                                    CLI::detail::join(option.choices, ", "), text));
        }
        std::visit([&](auto* target) { store(option, text, *target); }, option.target);
    }
}

void add_option(CLI::App& parser, const Option& option) {
    if (option.is_flag()) {
        parser.add_flag_callback(
            option.names, [option] { store_all(option, {"true"}); }, option.help);
        return;
    }
    const CLI::callback_t callback = [option](const CLI::results_t& texts) {
        store_all(option, texts);
        return true;
    };
    CLI::Option* added = parser.add_option(option.names, callback, option.help);
    added->type_name(option.choices.empty() ? option.value_name
                                            : CLI::detail::join(option.choices, "|"));
    added->required(option.required);
    if (std::holds_alternative<std::vector<std::string>*>(option.target)) {
        added->take_all();
        if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
    }
    if (option.comma_separated) added->delimiter(',');
}

void add_command(CLI::App& parser, const CommandEntry& entry) {
    Usage usage;
    entry.command->declare(usage);
    CLI::App& subcommand = *parser.add_subcommand(entry.name, entry.summary);
    if (usage.is_gromacs_style) return;
    for (const Option& option : usage.options) add_option(subcommand, option);
    if (!usage.examples.empty()) {
        subcommand.footer("Examples:\n  " + CLI::detail::join(usage.examples, "\n  "));
    }
}

/// Takes the arguments of a subcommand in GROMACS's style. Null after --help or --version.
Command* parse_for(const CommandEntry& entry, const Usage& usage, const Words& words) {
    if (has_flag(words, {"h", "help"})) {
        std::fputs(gromacs_style_help(entry, usage).c_str(), stdout);
        return nullptr;
    }
    if (has_flag(words, {"version"})) {
        std::puts(version().c_str());
        return nullptr;
    }
    read_gromacs_style(usage, words, store_all);
    return entry.command.get();
}

}  // namespace

std::string version() {
    std::string text = "tessera " TESSERA_VERSION "\nbackends:";
    for (const std::string& backend : gpu::built_backends()) text += " " + backend;
    return text + " reference";
}

Command* parse_command_line(int count, char** arguments) {
    for (const CommandEntry& entry : all_commands()) {
        if (count < 2 || entry.name != arguments[1]) continue;
        Usage usage;
        entry.command->declare(usage);
        const Words words(arguments + 2, arguments + count);
        if (usage.is_gromacs_style) return parse_for(entry, usage, words);
        answer_gromacs_flags(entry.name, usage, words);
    }
    CLI::App parser("Molecular dynamics from GROMACS decks, on any OpenCL or CUDA device.",
                    "tessera");
    parser.set_version_flag("--version", version());
    parser.footer(
        "Examples:\n  tessera devices\n  tessera check FOLDER\n  mpirun -np 2 tessera run FOLDER "
        "-o md\n  tessera mdrun -deffnm md\n  tessera run --help");
    parser.require_subcommand(0, 1);
    std::ranges::sort(all_commands(), {}, &CommandEntry::name);
    for (const CommandEntry& entry : all_commands()) add_command(parser, entry);
    try {
        parser.parse(count, arguments);
    } catch (const CLI::Success& request) {
        parser.exit(request);
        return nullptr;
    } catch (const CLI::ParseError& error) {
        throw InputError(format("{}\nRun with --help for the usage.", error.what()));
    }
    for (const CommandEntry& entry : all_commands()) {
        if (parser.got_subcommand(entry.name)) return entry.command.get();
    }
    throw InputError("name a subcommand\n\n" + parser.help());
}

}  // namespace tessera::app
