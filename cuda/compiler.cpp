#include "cuda/compiler.h"

#include <cstdlib>

#include "cuda/api.h"
#include "gpu/backend.h"
#include "gpu/kernel_cache.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::cuda {
namespace {

std::string output_of(nvrtcProgram program, auto get_size, auto get_text) {
    std::size_t size = 0;
    check(get_size(program, &size), "reading the compiler's output");
    std::string text(size, '\0');
    if (size > 0) check(get_text(program, text.data()), "reading the compiler's output");
    return text;
}

/// The launch bounds are read from the PTX, since the driver's limit may be lower, and there may be
/// no driver.
std::string list_group_sizes(const std::string& ptx) {
    constexpr std::string_view entry = ".entry ";
    constexpr std::string_view bounds = ".maxntid ";
    std::string list;
    for (std::size_t at = ptx.find(entry); at != std::string::npos; at = ptx.find(entry, at)) {
        at += entry.size();
        const std::size_t size = ptx.find(bounds, at);
        if (size >= ptx.find('{', at)) continue;
        list += format(" {} {}", ptx.substr(at, ptx.find('(', at) - at),
                       std::atoi(ptx.c_str() + size + bounds.size()));
    }
    return list;
}

std::string compile(const gpu::KernelSource& source, const std::vector<const char*>& options,
                    const std::string& target) {
    nvrtcProgram program = nullptr;
    check(NVRTC(nvrtcCreateProgram)(&program, source.text.c_str(), source.name.c_str(), 0, nullptr,
                                    nullptr),
          "reading a program");
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
        &program, NVRTC(nvrtcDestroyProgram));
    if (NVRTC(nvrtcCompileProgram)(program, size_of(options), options.data()) != NVRTC_SUCCESS) {
        const std::string log =
            output_of(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog));
        throw gpu::CompileError(source.name, target, log.substr(0, log.find('\0')));
    }
    return list_group_sizes(output_of(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX))) + '\0' +
           output_of(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
}

}  // namespace

gpu::Prelude prelude_for(const gpu::DeviceInfo& device) {
    return {"cuda/prelude.h", gpu::device_constants(device), "blockIdx.y",
            "if (!await_earlier_kernel()) return;"};
}

Binary::Binary(const gpu::KernelSource& source, int architecture) {
    const std::string target = format("sm_{}", architecture);
    const std::string for_target = "--gpu-architecture=" + target;
    const std::vector<const char*> options = {
        for_target.c_str(), "--std=c++20", "--device-as-default-execution-space",
        "--disable-warnings", "--generate-line-info",
        // The arithmetic that OpenCL allows by default; sums are not reordered.
        "--fmad=true", "--ftz=true", "--prec-div=false", "--prec-sqrt=false"};

    int major = 0;
    int minor = 0;
    check(NVRTC(nvrtcVersion)(&major, &minor), "asking for the compiler's version");
    std::string key = format("NVRTC {}.{}\n", major, minor);
    for (const char* option : options) key += format("{}\n", option);
    key += source.text;

    const gpu::KernelCache cache;
    if (auto cached = cache.load(key)) {
        contents_ = std::move(*cached);
    } else {
        contents_ = compile(source, options, "CUDA " + target);
        cache.store(key, contents_);
    }
}

int Binary::group_size(const std::string& kernel) const {
    const std::string_view list = contents_.c_str();
    const std::string label = " " + kernel + " ";
    const std::size_t at = list.find(label);
    return at == std::string::npos ? 0 : std::atoi(list.data() + at + label.size());
}

}  // namespace tessera::cuda
