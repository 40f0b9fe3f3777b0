#include "plumed/instance.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <vector>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::plumed {
namespace {

[[noreturn]] void refuse_kernel(const std::string& why) {
    throw InputError(format(
        "{}. Install PLUMED, as with `conda install -c conda-forge 'plumed=*=nompi*'`, and set "
        "PLUMED_KERNEL to the path of its libplumedKernel.so",
        why));
}

template <class Type>
Type* symbol_in(void* library, const char* name) {
    return reinterpret_cast<Type*>(dlsym(library, name));
}

/// PLUMED gets a namespace of its own, since it may need a newer C++ library than this program has,
/// as conda-forge's does, or another MPI. It then has a second C library, which must be kept from
/// two things of the first: its keys to thread-local values, and its list of variables, which
/// moves.
Lmid_t make_namespace() {
    void* c_library = dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_NOW);
    Lmid_t space = 0;
    if (c_library == nullptr || dlinfo(c_library, RTLD_DI_LMID, &space) != 0)
        throw std::runtime_error(format("cannot make room for PLUMED: {}", dlerror()));
    for (pthread_key_t taken = 0, key = 0; taken < PTHREAD_KEYS_MAX / 2; ++taken)
        symbol_in<int(pthread_key_t*, void (*)(void*))>(c_library, "pthread_key_create")(&key,
                                                                                         nullptr);
    static auto& variables = *new std::vector<char*>;
    for (char** variable = environ; *variable != nullptr; ++variable)
        variables.push_back(*variable);
    variables.push_back(nullptr);
    *symbol_in<char**>(c_library, "environ") = variables.data();
    return space;
}

void* load_kernel(const char* path) {
    static const Lmid_t space = make_namespace();
    void* library = dlmopen(space, path, RTLD_NOW);
    if (library == nullptr) refuse_kernel(format("cannot load PLUMED: {}", dlerror()));
    return library;
}

}  // namespace

struct ErrorReceiver {
    void* context;
    void (*receive)(void* context, int code, const char* message, const void* details);
};

/// The start of the table that the library exports. Version 2, of PLUMED 2.5, has all of these.
struct Instance::EntryPoints {
    int version;
    void* (*create)();
    void (*throwing_command)(void* object, const char* name, const void* value);
    void (*destroy)(void* object);
    void (*command)(void* object, const char* name, const void* value, ErrorReceiver);
};

Instance::Instance() {
    const char* path = std::getenv("PLUMED_KERNEL");
    if (path == nullptr || *path == '\0') refuse_kernel("PLUMED_KERNEL is not set");
    library_ = load_kernel(path);
    entry_points_ = symbol_in<const EntryPoints>(library_, "plumed_symbol_table");
    if (entry_points_ == nullptr || entry_points_->version < 2)
        refuse_kernel(format("{} is not the kernel of PLUMED 2.5 or later", path));
    object_ = entry_points_->create();
    if (object_ == nullptr) throw std::runtime_error("PLUMED does not start");
}

Instance::~Instance() {
    entry_points_->destroy(object_);
    if (log_ != nullptr) symbol_in<int(void*)>(library_, "fclose")(log_);
    flush();
}

void Instance::log_to(const std::filesystem::path& path) {
    log_ = symbol_in<void*(const char*, const char*)>(library_, "fopen")(path.c_str(), "a");
    if (log_ == nullptr) throw InputError(format("cannot write {}", path.string()));
    command("setLog", log_);
}

void Instance::flush() const {
    symbol_in<int(void*)>(library_, "fflush")(nullptr);
}

void Instance::command(const char* name, const void* value) const {
    std::string error;
    const auto receive = [](void* context, int, const char* message, const void*) {
        *static_cast<std::string*>(context) += format("PLUMED says: {}", message);
    };
    entry_points_->command(object_, name, value, {&error, receive});
    if (!error.empty()) throw std::runtime_error(error);
}

}  // namespace tessera::plumed
