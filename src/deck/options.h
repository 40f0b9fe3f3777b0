#pragma once

#include <span>
#include <string_view>

namespace tessera::deck {

/// One mdp option. Lists in its fields are separated by spaces.
struct MdpOption {
    enum class Support {
        honoured,
        ignored,
        off_only,  // turns on a method that Tessera lacks
        renamed,
    };

    Support support{};
    std::string_view names;     // several only if ignored; a final * stands for any ending
    std::string_view fallback;  // the default; for a renamed option, its present name
    std::string_view keywords;  // the accepted keywords, if any
    std::string_view refused;   // GROMACS's other keywords
    std::string_view remark;
};

/// Every option of GROMACS up to 2026, with the defaults of 2022.5.
std::span<const MdpOption> mdp_options();

}  // namespace tessera::deck
