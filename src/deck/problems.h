#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/validation.h"
#include "support/format.h"

namespace tessera::deck {

struct Problem {
    using Severity = tessera::Severity;

    Severity severity = Severity::error;
    std::string file;
    int line = 0;  // zero if the problem has none
    std::string message;
};

/// "FILE:LINE: error: MESSAGE"
std::string to_string(const Problem& problem);

/// A file and line. The Problems that returned it owns the file's name.
struct Place {
    std::string_view file;
    int line = 0;
};

/// Collects errors, warnings and notes. A problem that is reported twice is listed once.
class Problems {
public:
    template <class... Arguments>
    using Pattern = fmt::format_string<const Arguments&...>;

    /// The start of a file, valid for as long as this object.
    Place place_of(const std::filesystem::path& file);

    template <class... Arguments>
    void error(Place place, Pattern<Arguments...> pattern, const Arguments&... arguments) {
        add(Problem::Severity::error, place, pattern, fmt::make_format_args(arguments...));
    }

    template <class... Arguments>
    void warning(Place place, Pattern<Arguments...> pattern, const Arguments&... arguments) {
        add(Problem::Severity::warning, place, pattern, fmt::make_format_args(arguments...));
    }

    template <class... Arguments>
    void note(Place place, Pattern<Arguments...> pattern, const Arguments&... arguments) {
        add(Problem::Severity::note, place, pattern, fmt::make_format_args(arguments...));
    }

    /// Includes unlisted repeats, so that a caller can tell whether a pass added errors.
    long error_count() const { return error_count_; }
    const std::vector<Problem>& list() const { return list_; }

    void add(Severity severity, Place place, fmt::string_view pattern, fmt::format_args arguments);

private:
    std::set<std::string> files_;
    std::set<std::string> seen_;
    std::vector<Problem> list_;
    std::array<int, 3> listed_{};  // by severity
    long error_count_ = 0;
};

}  // namespace tessera::deck
