#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// One launch that serves several runs. The grid gains a second dimension with a row for each run,
// and the kernel a last parameter: a table with a row of arguments for each run. A number stands in
// the table as its bits, and a buffer as its distance from the address that the kernel's own
// parameter holds. Pointers thus still derive from parameters, which is how compilers know that
// they are global, and do not overlap. The table is passed by value, so it lies in constant memory.
namespace tessera::gpu {

/// The most runs that share a launch. More gain less than a second queue does, whose kernels fill
/// the gaps between the first one's.
inline constexpr std::size_t most_rows = 16;

/// The rows in the table of a kernel with so many parameters.
constexpr int rows_in_table(std::size_t parameters) {
    constexpr std::size_t most_arguments = 4000 / sizeof(std::int64_t);
    const std::size_t fitting = most_arguments / parameters - 1;
    return static_cast<int>(fitting < most_rows ? fitting : most_rows);
}

/// A kernel of a program that was compiled for shared launches, with its own parameters bound.
class SharedLaunch {
public:
    virtual ~SharedLaunch() = default;

    /// In the main lane. `table` has room for all rows, whichever are used.
    virtual void submit(std::size_t groups, int rows, std::span<const std::int64_t> table) = 0;
};

}  // namespace tessera::gpu
