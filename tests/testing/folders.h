#pragma once

#include <filesystem>
#include <string>

namespace tessera::testing {

// Tests find everything from where their own program lies, so that they run on another machine too.

std::string tessera_program();

/// Another program in the folder of the tests, such as "engine_on_ranks".
std::string test_program(const std::string& name);

/// The folder that the file `source-folder`, beside the tests, names.
std::filesystem::path source_folder();

/// The public decks and benchmarks, which are kept beside the repository.
std::filesystem::path shared_folder();

#define SKIP_WITHOUT_SHARED_FOLDER()                                   \
    if (!std::filesystem::exists(::tessera::testing::shared_folder())) \
    GTEST_SKIP() << "needs the folder ../shared"

/// An empty folder that is removed with its contents.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path write(const std::string& name, const std::string& text) const;

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

}  // namespace tessera::testing
