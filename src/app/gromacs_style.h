#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.h"

// Arguments as GROMACS reads them. An option has one dash or two, and takes all words up to the
// next option. A flag's second name turns it off, as does "no" after it. A list or an optional
// string may come without a value, and then gets an empty one.
namespace tessera::app {

using Words = std::vector<std::string>;

/// The names of an option, with their dashes.
Words names_of(const Option& option);

/// Whether any word is one of these names, after its dashes.
bool has_flag(const Words& words, std::initializer_list<std::string_view> names);

/// Calls `store` with each option that is given, and its values. Throws InputError for bad usage.
void read_gromacs_style(const Usage& usage, const Words& words,
                        const std::function<void(const Option&, const Words&)>& store);

std::string gromacs_style_help(const CommandEntry& entry, const Usage& usage);

}  // namespace tessera::app
