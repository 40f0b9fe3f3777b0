#include "support/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/format.h"

namespace tessera {
namespace {

[[noreturn]] void give_up(int file, int error) {
    if (file >= 0) close(file);
    throw std::system_error(error, std::generic_category(), "sharing memory between ranks");
}

void* map(int file, std::size_t bytes) {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (data == MAP_FAILED) give_up(file, errno);
    return data;
}

}  // namespace

SharedMemory::SharedMemory(std::size_t bytes) : is_maker_(true) {
    bytes = std::max<std::size_t>(bytes, 1);
    const int file = memfd_create("tessera", MFD_CLOEXEC);
    struct stat status {};
    if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 || fstat(file, &status) != 0)
        give_up(file, errno);
    name_ = {getpid(), file, status.st_ino, bytes};
    data_ = map(file, bytes);
}

SharedMemory::SharedMemory(const Name& name) : name_(name), is_maker_(false) {
    const std::string path = format("/proc/{}/fd/{}", name.process, name.file);
    // In another container, the same numbers may mean something else.
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) give_up(-1, errno);
    if (status.st_ino != name.inode) give_up(-1, ENOENT);
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) give_up(file, errno);
    data_ = map(file, name.bytes);
    close(file);
}

SharedMemory::~SharedMemory() {
    munmap(data_, name_.bytes);
    if (is_maker_) close(name_.file);
}

}  // namespace tessera
