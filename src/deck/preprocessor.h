#pragma once

#include <functional>

#include "deck/text.h"

namespace tessera::deck {

struct PreprocessorOptions {
    std::vector<std::filesystem::path> include_folders;  // searched after the including file's
    std::vector<std::pair<std::string, std::string>> macros;
    Place macros_place;  // where those are defined
};

/// The values of the macros that are defined at a line.
using MacroValues = NameMap<std::string>;

using LineVisitor = std::function<void(std::string_view line, Place place, const MacroValues&)>;

/// Visits each active line, with macros expanded, continuations joined and comments removed.
/// Reports those of the options' macros that nothing uses.
/// Returns false if a part of the topology could not be read.
bool preprocess(const TextFile& file, const PreprocessorOptions& options, Problems& problems,
                const LineVisitor& visit);

/// Where the stock force fields may be: GMXLIB, then the data of an installed GROMACS.
std::vector<std::filesystem::path> library_folders();

}  // namespace tessera::deck
