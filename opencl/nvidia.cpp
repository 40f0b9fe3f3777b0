#include "opencl/nvidia.h"

#include <cstdlib>
#include <cstring>

#include "support/format.h"

namespace tessera::opencl {

void apply_resident_markers(std::string& ptx) {
    constexpr const char* marker = ".entry resident_marker_";
    constexpr const char* group_size = ".reqntid";
    for (std::size_t at = ptx.find(marker); at != std::string::npos; at = ptx.find(marker, at)) {
        const std::size_t of_marker = ptx.find(group_size, at);
        at = ptx.find(group_size, ptx.find(".entry", of_marker));
        if (at == std::string::npos) break;
        const int groups = std::atoi(ptx.c_str() + of_marker + std::strlen(group_size));
        ptx.insert(at, format(".minnctapersm {}\n", groups));
    }
}

// ".param .u64 .ptr .global .align 16 name" becomes ".param .u64 name".
void take_addresses(std::string& ptx) {
    constexpr std::string_view pointer = ".ptr .global .align ";
    for (std::size_t at = ptx.find(pointer); at != std::string::npos; at = ptx.find(pointer, at)) {
        ptx.erase(at, ptx.find(' ', at + pointer.size()) + 1 - at);
    }
}

std::string with_file_names(std::string log, const gpu::KernelSource& source) {
    constexpr std::string_view unnamed = "<kernel>:";
    for (std::size_t at = log.find(unnamed); at != std::string::npos;
         at = log.find(unnamed, at + 1)) {
        char* end = nullptr;
        const auto line = static_cast<int>(std::strtol(&log[at + unnamed.size()], &end, 10));
        log.replace(at, end - &log[at], gpu::origin_of_line(source, line));
    }
    return log;
}

}  // namespace tessera::opencl
