#pragma once

#include <initializer_list>
#include <limits>
#include <utility>

#include "deck/options.h"
#include "deck/text.h"

namespace tessera::deck {

/// The values that a number may take.
struct Range {
    double lowest = -std::numeric_limits<double>::max();
    const char* description = "";
};

inline constexpr Range positive{std::numeric_limits<double>::min(), "positive"};
inline constexpr Range not_negative{0, "zero or more"};
inline constexpr Range from_minus_one{-1, "-1 or more"};

/// The mdp options. A value is checked only when it is read, so the options of a disabled method do
/// not matter. A bad value is reported and replaced by the default. Names are spelled as in
/// mdp_options().
class Mdp {
public:
    /// `overrides` are KEY=VALUE. Refuses unknown options and methods that Tessera lacks.
    Mdp(const TextFile& file, const std::vector<std::string>& overrides, Problems& problems);

    bool has(std::string_view name) const { return values_.contains(name); }

    /// The line that sets the option, or else the file.
    Place place(std::string_view name) const;

    std::string_view text(std::string_view name) const;
    Words words(std::string_view name) const { return split(text(name)); }
    double number(std::string_view name, Range range = {}) const;
    std::vector<double> numbers(std::string_view name, Range range = {}) const;
    std::int64_t long_integer(std::string_view name, Range range = {}) const;
    int integer(std::string_view name, Range range = {}) const;

    /// The option's keyword, as mdp_options() spells it.
    std::string_view keyword(std::string_view name) const;
    bool flag(std::string_view name) const { return keyword(name) == "yes"; }

    /// Maps the option's keyword to a value; an unlisted keyword gives the first.
    template <class Meaning>
    Meaning choose(std::string_view name,
                   std::initializer_list<std::pair<std::string_view, Meaning>> meanings) const {
        const std::string_view chosen = keyword(name);
        for (const auto& [word, meaning] : meanings) {
            if (word == chosen) return meaning;
        }
        return meanings.begin()->second;
    }

    /// Reports "NAME = VALUE: why" as an error.
    void reject(std::string_view name, std::string_view why) const;
    Problems& problems() const { return problems_; }

private:
    struct Value {
        std::string text;
        Place place;
    };

    void assign(std::string_view line, Place place, bool overrides);
    void refuse_missing_methods() const;
    std::optional<double> checked(std::string_view name, std::string_view word, Range range) const;

    Place start_;
    NameMap<Value> values_;
    NameMap<Place> unknown_pull_options_;  // they do not matter without pulling
    Problems& problems_;
};

}  // namespace tessera::deck
