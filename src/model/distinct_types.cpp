#include "model/distinct_types.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/arithmetic.h"

namespace tessera {

DistinctTypes::DistinctTypes(const LennardJonesTable& table) {
    const auto has_lesser_row = [&](int first, int second) {
        const LennardJones* row = &table(first, 0);
        const auto [one, other] = std::mismatch(row, row + table.types, &table(second, 0));
        return one != row + table.types &&
               std::tie(one->c6, one->c12) < std::tie(other->c6, other->c12);
    };
    std::map<int, int, decltype(has_lesser_row)> classes(has_lesser_row);
    for (int type = 0; type < table.types; ++type) {
        const auto [found, is_new] = classes.emplace(type, size_of(examples));
        if (is_new) examples.push_back(type);
        of_type.push_back(found->second);
    }
}

}  // namespace tessera
