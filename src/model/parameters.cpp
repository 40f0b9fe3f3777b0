#include "model/parameters.h"

#include <cmath>
#include <utility>

#include "support/errors.h"
#include "support/format.h"

namespace tessera {

void Parameters::declare(std::string name, double usual, Store store) {
    store(usual);
    readers_.emplace(std::move(name), Reader{usual, std::move(store)});
}

void Parameters::set(std::string_view name, double value) {
    const auto [first, end] = readers_.equal_range(name);
    if (first == end) throw InputError(format("this simulation has no parameter \"{}\"", name));
    if (!std::isfinite(value)) throw InputError(format("the parameter {} is not finite", name));
    for (auto reader = first; reader != end; ++reader) reader->second.store(value);
    values_[std::string(name)] = value;
}

void Parameters::reset_to(const ParameterValues& values) {
    for (const auto& [name, reader] : readers_) {
        if (values_.contains(name)) reader.store(reader.usual);
    }
    values_.clear();
    for (const auto& [name, value] : values) set(name, value);
}

}  // namespace tessera
