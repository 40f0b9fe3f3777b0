#pragma once

#include <filesystem>

namespace tessera::plumed {

/// One object of the PLUMED library that the variable PLUMED_KERNEL names.
class Instance {
public:
    /// Loads the library, for good. Throws InputError, which says how to get it.
    Instance();
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    /// PLUMED may keep the pointer, and may write through it. Its errors become std::runtime_error.
    void command(const char* name, const void* value = nullptr) const;

    /// Has PLUMED append its log to this file.
    void log_to(const std::filesystem::path& path);

    /// Writes out what PLUMED has printed to any file.
    void flush() const;

private:
    struct EntryPoints;
    void* library_;
    const EntryPoints* entry_points_;
    void* object_;
    void* log_ = nullptr;  // a FILE of its C library
};

}  // namespace tessera::plumed
