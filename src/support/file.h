#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tessera {

/// An open file whose every failure is a std::system_error that names the file and the cause.
class File {
public:
    /// `write` keeps what is there, and creates the file if need be.
    enum class Mode { read, write };

    File(std::filesystem::path path, Mode mode);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    const std::filesystem::path& path() const { return path_; }
    int descriptor() const { return descriptor_; }
    std::int64_t size() const;

    /// Fewer bytes come back if the file ends first.
    std::string read(std::int64_t offset, std::int64_t count) const;
    std::string read_all() const { return read(0, size()); }

    void write(std::int64_t offset, std::string_view bytes);

    /// Adds all of the bytes or none, so that a full disk leaves no half frame.
    void append(std::string_view bytes);

    void truncate(std::int64_t length);

    /// Returns when the contents are on the disk.
    void sync() const;

private:
    [[noreturn]] void fail(const char* action) const;

    std::filesystem::path path_;
    int descriptor_ = -1;
};

/// A file that takes its name only when complete. A draft that is never published is removed.
class Draft {
public:
    explicit Draft(std::filesystem::path destination, const std::string& suffix = ".part");
    ~Draft();

    File& file() { return file_; }

    /// Syncs and renames. A file at the destination becomes `previous`, if that is given.
    void publish(const std::filesystem::path& previous = {});

private:
    std::filesystem::path destination_;
    File file_;
};

/// Replaces a file in one step.
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// Replaces a file that other processes may be replacing too, and makes its folder. Each writer
/// has a draft of its own.
void replace_shared_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace tessera
