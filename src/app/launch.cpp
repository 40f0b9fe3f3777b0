#include "app/launch.h"

#include <algorithm>
#include <string_view>

#include "mpi/launcher.h"
#include "mpi/session.h"
#include "run/agreement.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/format.h"

namespace tessera::app {
namespace {

/// Each rank may have a device of its own, and find its input at a path of its own. What the input
/// holds is compared once it is read.
bool may_differ(const Option& option) {
    constexpr std::string_view names[] = {"DECK",
                                          "-multidir",
                                          "-s",
                                          "-gpu_id",
                                          "-f",
                                          "-p",
                                          "-c",
                                          "-n",
                                          "-r",
                                          "-t",
                                          "--device",
                                          "--backend",
                                          "--subgroup-size",
                                          "--without",
                                          "--restraints-b"};
    const bool names_two_backends = option.names == "--backend" && option.required;
    return std::ranges::count(names, option.names) > 0 && !names_two_backends;
}

struct ValueAsText {
    std::string operator()(const bool* flag) const { return *flag ? "given" : "not given"; }
    std::string operator()(const std::filesystem::path* path) const { return path->string(); }
    std::string operator()(const std::vector<std::string>* words) const {
        std::string text;
        for (const std::string& word : *words) text += (text.empty() ? "" : " ") + word;
        return words->empty() ? "not given" : text;
    }
    template <class Number>
    std::string operator()(const std::optional<Number>* number) const {
        return *number ? format("{}", **number) : "not given";
    }
    template <class Value>
    std::string operator()(const Value* value) const {
        return format("{}", *value);
    }
};

Usage usage_of(Command& command) {
    Usage usage;
    command.declare(usage);
    return usage;
}

run::Facts options_of(Command& command) {
    const Usage usage = usage_of(command);
    run::Facts facts;
    for (const Option& option : usage.options) {
        if (!may_differ(option)) facts[option.names] = std::visit(ValueAsText{}, option.target);
    }
    return facts;
}

std::string name_of(const Command* command) {
    for (const CommandEntry& entry : all_commands()) {
        if (entry.command.get() == command) return entry.name;
    }
    return "none";
}

std::string checksum_of_program() {
    const File program("/proc/self/exe", File::Mode::read);
    constexpr std::int64_t piece = 1 << 20;
    std::uint32_t sum = 0;
    for (std::int64_t at = 0; at < program.size(); at += piece)
        sum = checksum(program.read(at, piece), sum);
    return format("{:08x}", sum);
}

}  // namespace

void check_launch(Command* command) {
    const mpi::Communicator& world = mpi::Session::world();
    if (world.size() == 1) {
        if (command != nullptr && !usage_of(*command).may_run_apart) mpi::require_lone_launch();
        return;
    }
    run::require_agreement(world, "the ranks run different builds of Tessera",
                           {{"the program's checksum", checksum_of_program()}});
    run::require_agreement(world, "the ranks were given different subcommands",
                           {{"the subcommand", name_of(command)}});
    if (command == nullptr) return;
    run::require_agreement(world, "the ranks were given different options", options_of(*command));
}

}  // namespace tessera::app
