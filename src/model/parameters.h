#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "model/state.h"

namespace tessera {

/// The named values that may change during a run. Whatever reads one declares it, with a way to
/// store it where it is read: for a device, in that device's memory.
class Parameters {
public:
    using Store = std::function<void(double)>;

    /// Stores `usual` at once. Several readers may declare the same name.
    void declare(std::string name, double usual, Store store);

    /// Throws InputError for a name that was never declared, or a value that is not finite.
    void set(std::string_view name, double value);

    /// Sets the given parameters, and gives the rest their usual values.
    void reset_to(const ParameterValues& values);

    /// The parameters that have been set.
    const ParameterValues& values() const { return values_; }

private:
    struct Reader {
        double usual;
        Store store;
    };
    std::multimap<std::string, Reader, std::less<>> readers_;
    ParameterValues values_;
};

}  // namespace tessera
