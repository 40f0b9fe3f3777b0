#include "testing/folders.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tessera::testing {

namespace fs = std::filesystem;

namespace {

fs::path tests_folder() {
    return fs::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

std::string tessera_program() {
    return tests_folder().parent_path() / "tessera";
}

std::string test_program(const std::string& name) {
    return tests_folder() / name;
}

fs::path source_folder() {
    return fs::canonical(tests_folder() / read_file(tests_folder() / "source-folder"));
}

fs::path shared_folder() {
    return source_folder().parent_path() / "shared";
}

ScratchFolder::ScratchFolder() {
    std::string name = fs::temp_directory_path() / "tessera-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const std::string& name, const std::string& text) const {
    fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << text;
    return file;
}

std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

}  // namespace tessera::testing
