#include "app/gromacs_flags.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

/// Each begins with the option to use.
const std::map<std::string, std::string> counterparts = {
    {"-append", "--resume"},
    {"-cpi", "--resume"},
    {"-cpo", "-o PREFIX, which names every output"},
    {"-cpt", "--checkpoint-every SECONDS"},
    {"-deffnm", "-o PREFIX, and -s PREFIX.tpr for the input"},
    {"-e", "-o PREFIX, which names every output"},
    {"-g", "-o PREFIX, which names every output"},
    {"-gpu_id", "--device ID"},
    {"-hrex", "--hrex"},
    {"-maxh", "--max-hours H"},
    {"-maxwarn", "--maxwarn N"},
    {"-nb", "--backend NAME and --device ID"},
    {"-nex", "--nex N"},
    {"-noappend", "-t CHECKPOINT with another -o"},
    {"-npme", "--pme-ranks N"},
    {"-nsteps", "--steps N"},
    {"-rb", "--restraints-b FILE"},
    {"-replex", "--replex N"},
    {"-reprod", "--deterministic"},
    {"-rerun", "--trajectory FILE"},
    {"-rerunvsite", "--rebuild-sites"},
    {"-reseed", "--reseed N"},
    {"-tableb", "--bonded-table FILE"},
    {"-x", "-o PREFIX, which names every output"},
};

/// Those that `gmx mdrun` lacks.
const Words flags_of_grompp = {"-maxwarn", "-normvsbds", "-norenum", "-po",      "-pp",   "-qmi",
                               "-rb",      "-ref",       "-renum",   "-rmvsbds", "-time", "-zero"};

const Option* find_option(const Usage& usage, const std::string& name) {
    const auto found = std::ranges::find_if(usage.options, [&](const Option& option) {
        return std::ranges::count(names_of(option), name) > 0;
    });
    return found == usage.options.end() ? nullptr : &*found;
}

bool is_flag_of_mdrun(const std::string& word) {
    Usage usage;
    std::ranges::find(all_commands(), "mdrun", &CommandEntry::name)->command->declare(usage);
    return !word.starts_with("--") && find_option(usage, word) != nullptr;
}

std::string answer_to(const std::string& flag, const std::string& command, const Usage& usage) {
    if (const auto found = counterparts.find(flag); found != counterparts.end()) {
        const std::string& use = found->second;
        if (find_option(usage, use.substr(0, use.find(' '))) != nullptr) return "Give " + use + ".";
    }
    if (flag == "-multidir") return "Use tessera run DECK DECK... -o PREFIX.";
    if (flag == "-rerun") return "Use tessera rerun --trajectory FILE.";
    return format("tessera {} has none like it.", command);
}

}  // namespace

void answer_gromacs_flags(const std::string& command, const Usage& usage, const Words& words) {
    bool is_value = false;
    for (const std::string& word : words) {
        if (word == "--") return;
        if (std::exchange(is_value, false) || !word.starts_with('-')) continue;
        if (const Option* own = find_option(usage, word)) {
            is_value = !own->is_flag();
        } else if (is_flag_of_mdrun(word)) {
            throw InputError(
                format("{} is a flag of gmx mdrun. {}\n`tessera mdrun` reads the command lines of "
                       "gmx mdrun.",
                       word, answer_to(word, command, usage)));
        } else if (std::ranges::count(flags_of_grompp, word) > 0) {
            throw InputError(
                format("{} is a flag of gmx grompp. {}", word, answer_to(word, command, usage)));
        }
    }
}

}  // namespace tessera::app
