#include "support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

#include "support/format.h"

namespace tessera {

namespace fs = std::filesystem;

File::File(fs::path path, Mode mode) : path_(std::move(path)) {
    const int access = mode == Mode::read ? O_RDONLY : O_RDWR | O_CREAT;
    descriptor_ = open(path_.c_str(), access | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(mode == Mode::read ? "read" : "write");
}

File::~File() {
    close(descriptor_);
}

void File::fail(const char* action) const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            format("cannot {} {}", action, path_.string()));
}

std::int64_t File::size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) fail("read");
    return status.st_size;
}

std::string File::read(std::int64_t offset, std::int64_t count) const {
    std::string bytes(std::max<std::int64_t>(0, std::min(count, size() - offset)), '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t got = pread(descriptor_, &bytes[done], bytes.size() - done, offset + done);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) fail("read");
        done += std::max<ssize_t>(got, 0);
    }
    bytes.resize(done);
    return bytes;
}

void File::write(std::int64_t offset, std::string_view bytes) {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t put = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
        if (put < 0 && errno != EINTR) fail("write");
        done += std::max<ssize_t>(put, 0);
    }
}

void File::append(std::string_view bytes) {
    const std::int64_t end = size();
    try {
        write(end, bytes);
    } catch (const std::system_error&) {
        truncate(end);
        throw;
    }
}

void File::truncate(std::int64_t length) {
    if (ftruncate(descriptor_, length) != 0) fail("write");
}

void File::sync() const {
    // Some file systems cannot sync a folder.
    if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

Draft::Draft(fs::path destination, const std::string& suffix)
    : destination_(std::move(destination)),
      file_(destination_.string() + suffix, File::Mode::write) {
    file_.truncate(0);
}

Draft::~Draft() {
    unlink(file_.path().c_str());
}

void Draft::publish(const fs::path& previous) {
    file_.sync();
    if (!previous.empty() && fs::exists(destination_)) fs::rename(destination_, previous);
    fs::rename(file_.path(), destination_);
    File(fs::absolute(destination_).parent_path(), File::Mode::read).sync();
}

void replace_file(const fs::path& path, std::string_view contents) {
    Draft draft(path);
    draft.file().append(contents);
    draft.publish();
}

void replace_shared_file(const fs::path& path, std::string_view contents) {
    std::error_code ignored;  // opening the draft reports the cause
    fs::create_directories(path.parent_path(), ignored);
    std::random_device random;
    Draft draft(path, format(".{:08x}{:08x}.part", random(), random()));
    draft.file().append(contents);
    draft.publish();
}

}  // namespace tessera
