#include "cuda/api.h"

#include <dlfcn.h>

#include <stdexcept>

#include "support/format.h"

static_assert(CUDA_VERSION >= 12010,
              "the CUDA backend needs version 12.1 of the toolkit, or later");

namespace tessera::cuda {
namespace {

void* open_nvrtc() {
    const std::string name = format("libnvrtc.so.{}", CUDA_VERSION / 1000);
    for (const char* folder : {"", TESSERA_CUDA_TOOLKIT "/lib64/", "/usr/local/cuda/lib64/"}) {
        if (void* library = dlopen((folder + name).c_str(), RTLD_LAZY)) return library;
    }
    return nullptr;
}

void* handle_of(Library library) {
    if (library == Library::driver) {
        static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
        return driver;
    }
    static void* const nvrtc = open_nvrtc();
    return nvrtc;
}

}  // namespace

bool is_installed(Library library) {
    return handle_of(library) != nullptr;
}

void* find_symbol(Library library, const char* name) {
    void* symbol = is_installed(library) ? dlsym(handle_of(library), name) : nullptr;
    if (symbol == nullptr) throw std::runtime_error(format("this machine's CUDA lacks {}", name));
    return symbol;
}

void check(CUresult status, const char* doing) {
    if (status == CUDA_SUCCESS) return;
    const char* meaning = nullptr;
    DRIVER(cuGetErrorString)(status, &meaning);
    throw std::runtime_error(format("CUDA error {} while {}: {}", static_cast<int>(status), doing,
                                    meaning != nullptr ? meaning : "unknown"));
}

void check(nvrtcResult status, const char* doing) {
    if (status == NVRTC_SUCCESS) return;
    throw std::runtime_error(format("{} while {}", NVRTC(nvrtcGetErrorString)(status), doing));
}

}  // namespace tessera::cuda
