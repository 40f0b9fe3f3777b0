#pragma once

#include <cuda.h>
#include <nvrtc.h>

// CUDA's driver and NVRTC, opened when first used, so that the binary starts without them.
namespace tessera::cuda {

enum class Library { driver, nvrtc };

bool is_installed(Library library);
void* find_symbol(Library library, const char* name);

void check(CUresult status, const char* doing);
void check(nvrtcResult status, const char* doing);

// The headers rename many functions to a version, such as cuMemAlloc_v2; that is the name to find.
#define TESSERA_QUOTE(name) #name
#define TESSERA_FIND(library, function)                                                     \
    ([] {                                                                                   \
        static void* const symbol = find_symbol(Library::library, TESSERA_QUOTE(function)); \
        return reinterpret_cast<decltype(&function)>(symbol);                               \
    }())

/// Called as in `DRIVER(cuInit)(0)`.
#define DRIVER(function) TESSERA_FIND(driver, function)
#define NVRTC(function) TESSERA_FIND(nvrtc, function)

}  // namespace tessera::cuda
