#include "output/file.h"

#include "output/process.h"
#include "support/format.h"

namespace tessera::output {

namespace fs = std::filesystem;

void back_up(const fs::path& path) {
    if (!fs::exists(path)) return;
    for (int number = 1;; ++number) {
        const fs::path backup =
            path.parent_path() / format("#{}.{}#", path.filename().string(), number);
        if (fs::exists(backup)) continue;
        fs::rename(path, backup);
        tell(format("Backed up {} as {}", path.string(), backup.string()));
        return;
    }
}

}  // namespace tessera::output
