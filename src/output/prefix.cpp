#include "output/prefix.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "output/process.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

std::unique_ptr<File> open_lock_file(const Prefix& prefix) {
    const std::filesystem::path name = std::filesystem::path(prefix.text()).filename();
    if (name.empty() || name == "." || name == "..") {
        throw InputError(format("the prefix '{}' names no file: write it like {}", prefix.text(),
                                (std::filesystem::path(prefix.text()) / "md").string()));
    }
    try {
        return std::make_unique<File>(prefix.with(".lock"), File::Mode::write);
    } catch (const std::system_error& error) {
        const std::string folder = std::filesystem::absolute(prefix.text()).parent_path();
        throw InputError(
            format("cannot write in the folder {}: {}", folder, error.code().message()));
    }
}

bool still_has_its_name(const File& file) {
    struct stat opened {};
    struct stat named {};
    return fstat(file.descriptor(), &opened) == 0 && stat(file.path().c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
}

}  // namespace

PrefixLock::PrefixLock(const Prefix& prefix) {
    // A run that ends removes its lock file, perhaps just after this one has opened it.
    do {
        file_ = open_lock_file(prefix);
        if (flock(file_->descriptor(), LOCK_EX | LOCK_NB) == 0) continue;
        if (errno == EWOULDBLOCK) {
            throw InputError(format("another run is writing {}.*", prefix.text()));
        }
        tell(
            format("tessera: warning: this file system has no locks; nothing keeps a second run "
                   "from writing {}.*",
                   prefix.text()));
        return;
    } while (!still_has_its_name(*file_));
}

PrefixLock::~PrefixLock() {
    unlink(file_->path().c_str());
}

}  // namespace tessera::output
