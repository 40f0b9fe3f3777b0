#pragma once

#include <stdexcept>

namespace tessera {

/// Bad input or usage: exit status 2. Any other exception is a failed run: exit status 1.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tessera
