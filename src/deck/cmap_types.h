#pragma once

#include "deck/record.h"
#include "model/system.h"

namespace tessera::deck {

/// The grids of [ cmaptypes ], in the order of their lines. Throws BadLine.
class CmapTypes {
public:
    /// One of a map's five atoms. In a type, the residue "*" stands for any.
    struct Member {
        std::string bonded_type;
        std::string residue;
        bool operator==(const Member&) const = default;
    };
    using Members = std::array<Member, 5>;

    /// A name is TYPE or TYPE-RESIDUE; `bonded_types` tells if a dash belongs to the type.
    void read(const Record& record, const NameMap<int>& bonded_types);

    /// The index of the first grid whose type matches.
    int find(const Members& atoms) const;

    const std::vector<Cmap>& grids() const { return grids_; }

private:
    std::vector<Members> types_;
    std::vector<Cmap> grids_;
};

}  // namespace tessera::deck
