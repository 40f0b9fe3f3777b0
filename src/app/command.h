#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tessera::app {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2 };

/// One argument of a subcommand. The type of its target decides how it is read: a bool is a flag,
/// and a list may repeat. A target keeps its value if the argument is absent.
struct Option {
    using Target =
        std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::filesystem::path*,
                     std::optional<int>*, std::optional<std::int64_t>*, std::optional<double>*,
                     std::optional<bool>*, std::optional<std::string>*, std::vector<std::string>*>;

    std::string names;  // "-o,--output"; without a dash, a positional argument
    Target target;
    std::string help;                  // empty: the option is not listed
    std::string value_name;            // as in "--steps N"
    std::vector<std::string> choices;  // empty: any value
    bool required = false;
    bool comma_separated = false;  // for a list

    bool is_flag() const {
        return std::holds_alternative<bool*>(target) ||
               std::holds_alternative<std::optional<bool>*>(target);
    }
};

/// What a subcommand accepts, in the order of its help.
struct Usage {
    std::vector<Option> options;
    std::vector<std::string> examples;
    std::string remarks;  // for the end of the help

    /// Whether the arguments are read as GROMACS's are; gromacs_style.h says how.
    bool is_gromacs_style = false;

    /// Whether the copies that a launcher starts may each run alone. Otherwise they must find each
    /// other.
    bool may_run_apart = false;

    void add(Option option) { options.push_back(std::move(option)); }
};

/// A subcommand. An InputError from run() exits with status 2, any other exception with 1.
class Command {
public:
    virtual ~Command() = default;

    /// Binds the arguments to members, which are filled before run() is called.
    virtual void declare(Usage& usage) = 0;
    virtual ExitStatus run() = 0;
};

struct CommandEntry {
    std::string name;
    std::string summary;
    std::unique_ptr<Command> command;
};

inline std::vector<CommandEntry>& all_commands() {
    static std::vector<CommandEntry> commands;
    return commands;
}

/// Each subcommand's file defines one of these.
template <class SomeCommand>
struct Registration {
    Registration(const char* name, const char* summary) {
        all_commands().push_back({name, summary, std::make_unique<SomeCommand>()});
    }
};

}  // namespace tessera::app
