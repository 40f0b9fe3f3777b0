#include "output/prefix.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <system_error>

#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::output {
namespace {

constexpr std::chrono::seconds between_beats{2};
constexpr std::chrono::seconds longest_silence{5};

void require_file_name(const Prefix& prefix) {
    const std::filesystem::path name = std::filesystem::path(prefix.text()).filename();
    if (name.empty() || name == "." || name == "..") {
        throw InputError(format("the prefix '{}' names no file: write it like {}", prefix.text(),
                                (std::filesystem::path(prefix.text()) / "md").string()));
    }
}

/// False if the file exists. Of several hosts that try at once, only one succeeds.
bool create_anew(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) close(descriptor);
    return descriptor >= 0;
}

std::unique_ptr<File> open_lock_file(const Prefix& prefix) {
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

/// "HOST PROCESS BEAT". Opening the file anew makes a network file system ask its server.
std::string claim_in(const std::filesystem::path& path) {
    std::string claim;
    std::getline(std::ifstream(path), claim);
    return claim;
}

void write_claim(File& file, std::int64_t beat) {
    try {
        file.write(0, format("{} {} {}\n", host_name(), getpid(), beat));
        file.sync();
    } catch (const std::system_error&) {
        return;  // a full disk is for the outputs to report
    }
}

void keep_claiming(const std::stop_token& stop, File& file) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    for (std::int64_t beat = 1;; ++beat) {
        never.wait_for(lock, stop, between_beats, [] { return false; });
        if (stop.stop_requested()) return;
        write_claim(file, beat);
    }
}

/// Returns once the file's claim has proved dead, or has been withdrawn.
void outwait_claim(const Prefix& prefix, const std::filesystem::path& path) {
    const std::string first = claim_in(path);
    const auto deadline = std::chrono::steady_clock::now() + longest_silence;
    while (std::chrono::steady_clock::now() < deadline && std::filesystem::exists(path)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        const std::string now = claim_in(path);
        if (now == first || now.empty()) continue;
        throw InputError(format("another run is writing {}.*, on {}", prefix.text(),
                                now.substr(0, now.find(' '))));
    }
}

}  // namespace

std::filesystem::path Prefix::with(const std::string& suffix) const {
    const auto named = names_.find(suffix);
    return named == names_.end() ? std::filesystem::path(text_ + suffix) : named->second;
}

void Prefix::rename_checkpoint(const std::filesystem::path& path) {
    rename(".checkpoint.h5", path);
    rename(".previous.checkpoint.h5",
           std::filesystem::path(path).replace_extension() += "_prev.cpt");
}

Prefix Prefix::of_part(int part) const {
    const std::string tag = format(".part{:04}", part);
    Prefix numbered = *this;
    numbered.text_ += tag;
    for (auto& [suffix, path] : numbered.names_) {
        if (path.extension() == ".cpt") continue;
        std::string name = path;
        const std::string ending = name.ends_with(suffix) ? suffix : path.extension().string();
        path = name.insert(name.size() - ending.size(), tag);
    }
    return numbered;
}

std::vector<std::filesystem::path> Prefix::paths_of_its_own() const {
    std::vector<std::filesystem::path> paths = {summary()};
    for (const auto& [suffix, path] : names_) paths.push_back(path);
    return paths;
}

PrefixLock::PrefixLock(const Prefix& prefix) {
    require_file_name(prefix);
    const std::filesystem::path path = prefix.with(".lock");
    // A run that ends removes its lock file, perhaps just after this one has opened it.
    do {
        const bool is_new = create_anew(path);
        file_ = open_lock_file(prefix);
        const bool is_locked = flock(file_->descriptor(), LOCK_EX | LOCK_NB) == 0;
        if (!is_locked && errno == EWOULDBLOCK) {
            throw InputError(format("another run is writing {}.*", prefix.text()));
        }
        const bool is_surely_dead = is_locked && claim_in(path).starts_with(host_name() + " ");
        if (!is_new && !is_surely_dead) outwait_claim(prefix, path);
    } while (!still_has_its_name(*file_));
    write_claim(*file_, 0);
    heartbeat_ = std::jthread(keep_claiming, std::ref(*file_));
}

PrefixLock::~PrefixLock() {
    unlink(file_->path().c_str());
}

}  // namespace tessera::output
