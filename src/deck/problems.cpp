#include "deck/problems.h"

#include <algorithm>

#include "deck/limits.h"

namespace tessera::deck {
namespace {

const char* name_of(Problem::Severity severity) {
    constexpr std::array names = {"note", "warning", "error"};
    return names[static_cast<int>(severity)];
}

/// Messages quote the input, which may be a binary file.
std::string printable(std::string message) {
    constexpr std::size_t longest = 1500;
    if (message.size() > longest) message = message.substr(0, longest) + "...";
    std::ranges::replace_if(
        message, [](unsigned char letter) { return letter < ' '; }, ' ');
    return message;
}

}  // namespace

std::string to_string(const Problem& problem) {
    std::string place = problem.file;
    if (problem.line > 0) place += format(":{}", problem.line);
    if (!place.empty()) place += ": ";
    return format("{}{}: {}", place, name_of(problem.severity), problem.message);
}

Place Problems::place_of(const std::filesystem::path& file) {
    return {*files_.insert(file.string()).first};
}

void Problems::add(Problem::Severity severity, Place place, fmt::string_view pattern,
                   fmt::format_args arguments) {
    if (severity == Problem::Severity::error) ++error_count_;
    int& listed = listed_[static_cast<int>(severity)];
    if (listed > limits::problems_listed) return;
    Problem problem{severity, std::string(place.file), place.line,
                    printable(format_arguments(pattern, arguments))};
    if (!seen_.insert(to_string(problem)).second) return;
    if (++listed > limits::problems_listed) {
        problem = {severity, "", 0, format("further {}s are not listed", name_of(severity))};
    }
    list_.push_back(std::move(problem));
}

}  // namespace tessera::deck
