#include "app/mdrun_extras.h"

#include <array>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

/// About speed, diagnostics and the look of files.
constexpr std::array hints_with_values = {
    "-bonded",  "-dd",        "-ddcsx",  "-ddcsy",   "-ddcsz",     "-ddorder",   "-dds",
    "-debug",   "-dlb",       "-field",  "-gcom",    "-gputasks",  "-nbfe",      "-nice",
    "-nstlist", "-ntomp_pme", "-pforce", "-pin",     "-pinoffset", "-pinstride", "-pme",
    "-pmefft",  "-rcon",      "-rdd",    "-stepout", "-update",    "-xvg"};
constexpr std::array hint_switches = {"-backup", "-ddbondcomm", "-ddcheck", "-fpexcept",
                                      "-tunepme"};

/// They serve methods that the .tpr or another flag must ask for, and that are refused there.
constexpr std::array idle_with_values = {"-eo", "-if", "-imdport", "-mn",   "-mp",  "-mtx", "-ra",
                                         "-ro", "-rs", "-rt",      "-swap", "-tpi", "-tpid"};

/// They choose what GROMACS prints.
constexpr std::array idle_switches = {"-copyright", "-hidden", "-quiet"};

struct MissingMethod {
    const char* flag;
    const char* name;
};

constexpr MissingMethod methods_with_values[] = {
    {"-awh", "AWH"},
    {"-ei", "essential dynamics"},
    {"-membed", "membrane embedding"},
    {"-table", "tabulated potentials"},
    {"-tablep", "tabulated pairs"},
};
constexpr MissingMethod method_switches[] = {{"-imdpull", "interactive dynamics"},
                                             {"-imdterm", "interactive dynamics"},
                                             {"-imdwait", "interactive dynamics"}};

[[noreturn]] void refuse(const MissingMethod& method) {
    throw InputError(format("{} asks for {}, which Tessera lacks", method.flag, method.name));
}

}  // namespace

void MdrunExtras::declare(Usage& usage) {
    const auto with_values = [&](const std::string& flag) { usage.add({flag, &values_[flag]}); };
    const auto as_switch = [&](const std::string& flag) {
        usage.add({format("{},-no{}", flag, flag.substr(1)), &switches_[flag]});
    };
    for (const char* flag : hints_with_values) with_values(flag);
    for (const char* flag : idle_with_values) with_values(flag);
    for (const MissingMethod& method : methods_with_values) with_values(method.flag);
    for (const char* flag : hint_switches) as_switch(flag);
    for (const char* flag : idle_switches) as_switch(flag);
    for (const MissingMethod& method : method_switches) as_switch(method.flag);
}

void MdrunExtras::refuse_missing_methods() const {
    for (const MissingMethod& method : methods_with_values) {
        if (!values_.at(method.flag).empty()) refuse(method);
    }
    for (const MissingMethod& method : method_switches) {
        if (switches_.at(method.flag).value_or(false)) refuse(method);
    }
}

std::vector<std::string> MdrunExtras::hints() const {
    std::vector<std::string> given;
    for (const char* flag : hints_with_values) {
        if (!values_.at(flag).empty()) given.emplace_back(flag);
    }
    for (const std::string flag : hint_switches) {
        if (const std::optional<bool> is_on = switches_.at(flag))
            given.push_back(*is_on ? flag : "-no" + flag.substr(1));
    }
    return given;
}

}  // namespace tessera::app
