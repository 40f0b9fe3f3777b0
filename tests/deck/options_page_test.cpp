// docs/options.md is written from the tables that the readers use.
#include <gtest/gtest.h>

#include <fstream>

#include "deck/functions.h"
#include "deck/options.h"
#include "deck/text.h"
#include "testing/folders.h"

namespace tessera::deck {
namespace {

using Support = MdpOption::Support;

std::string code(std::string_view list) {
    return list.empty() ? "" : format("`{}`", join(split(list), "`, `"));
}

std::string heading(std::string_view title, const Words& columns) {
    return format("\n## {}\n\n| {} |\n| {} |\n", title, join(columns, " | "),
                  join(Words(columns.size(), "---"), " | "));
}

std::string row_of(const MdpOption& option) {
    const std::string fallback = option.fallback.empty() ? "" : format("`{}`", option.fallback);
    switch (option.support) {
        case Support::honoured:
            return format("{} | {} | {} | {}", fallback, code(option.keywords),
                          code(option.refused), option.remark);
        case Support::renamed:
            return fallback;
        case Support::off_only:
            return format("{} | {}", fallback.empty() ? "empty" : fallback, option.remark);
        default:
            return std::string(option.remark);
    }
}

std::string option_table(Support support, std::string_view title, const Words& columns) {
    std::string table = heading(title, columns);
    for (const MdpOption& option : mdp_options()) {
        if (option.support == support)
            table += format("| {} | {} |\n", code(option.names), row_of(option));
    }
    return table;
}

std::string topology_tables() {
    std::string tables = heading("Topology directives", {"Directive", "Status", "Remark"});
    for (const auto& [name, section, subject] : directives()) {
        const char* status = section == Section::refused   ? "refused"
                             : section == Section::skipped ? "ignored"
                                                           : "supported";
        tables += format("| `{}` | {} | {}{} |\n", name, status,
                         section == Section::bonded_types ? "parameters for " : "", subject);
    }
    tables += heading("Function types", {"Directive", "Type", "Form", "Status"});
    for (const Function& function : functions()) {
        tables +=
            format("| `{}` | {} | {} | {} |\n", function.directive, function.number, function.name,
                   function.role == Function::Role::refused ? "refused" : "supported");
    }
    return tables;
}

std::string options_page() {
    return "# Options and directives\n\n"
           "Every mdp option up to GROMACS 2026 and every topology directive. Defaults are those "
           "of "
           "GROMACS 2022.5.\nWhat is refused gives an error with file and line, and exit status 2. "
           "A name that is not here is an error too.\n`*` stands for any ending. "
           "[decks.md](decks.md) describes the files.\n\n"
           "This page is generated from `src/deck/options.cpp` and `src/deck/functions.cpp`. When "
           "they change, the test\n`OptionsPage.IsCurrent` fails and writes the new page.\n" +
           option_table(Support::honoured, "Supported options",
                        {"Option", "Default", "Keywords", "Refused keywords", "Remark"}) +
           option_table(Support::renamed, "Old names", {"Option", "Now"}) +
           option_table(Support::off_only, "Refused when switched on",
                        {"Option", "Accepted", "Method"}) +
           option_table(Support::ignored, "Ignored options", {"Options", "Why"}) +
           topology_tables();
}

TEST(OptionsPage, IsCurrent) {
    const std::string page = options_page();
    if (testing::read_file(testing::source_folder() / "docs/options.md") == page) return;
    const std::filesystem::path fresh = std::filesystem::absolute("options.md");
    std::ofstream(fresh) << page;
    FAIL() << "docs/options.md is out of date; replace it with " << fresh;
}

}  // namespace
}  // namespace tessera::deck
