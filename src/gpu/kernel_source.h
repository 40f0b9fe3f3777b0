#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/capabilities.h"
#include "gpu/program.h"

namespace tessera::gpu {

std::string_view embedded_file(std::string_view path);

/// Replaces each #include by its file, whatever conditions surround it. A file with #pragma once
/// comes once in all the texts that it expands.
class IncludeExpander {
public:
    std::string expand(std::string_view name, std::string_view text, int depth = 0);

private:
    std::string included_by(std::string_view line, const std::string& place, int depth);

    std::set<std::string> only_once_;
};

/// A program as one text, ready for a device's compiler.
struct KernelSource {
    std::string name;
    std::string text;
    std::map<std::string, Signature, std::less<>> signatures;  // by kernel
};

/// What a backend puts before every program.
struct Prelude {
    std::string path;
    Constants constants;
    std::string launch_row;  // the expression for a group's place in the grid's second dimension
    std::string opening;     // a statement that every kernel begins with
};

/// Whether a program's kernels are rewritten as shared_launch.h describes.
enum class Launches { own, shared };

/// The macros by which the preludes and the dialect know a device.
Constants device_constants(const DeviceInfo& device);

/// Joins the prelude, the dialect, the constants and the text, with its #includes expanded.
KernelSource assemble(const Prelude& prelude, std::string_view name, std::string_view text,
                      const Constants& constants, Launches launches = Launches::own);

/// The file and line that a line of an assembled text came from, as "file:line".
std::string origin_of_line(const KernelSource& source, int line);

}  // namespace tessera::gpu
