#pragma once

#include <string_view>

namespace tessera {

/// Lives while a thread waits for a CPU's kernel compiler, which can take longer than a short run.
class Compiling {
public:
    explicit Compiling(std::string_view what);
    ~Compiling();
    Compiling(const Compiling&) = delete;
    Compiling& operator=(const Compiling&) = delete;

    /// From now on a terminal shows what is being compiled. Elsewhere, one line explains a long
    /// wait.
    static void show_to_user();

    /// For how long any thread has waited, in the waits that have ended.
    static double seconds();
};

}  // namespace tessera
