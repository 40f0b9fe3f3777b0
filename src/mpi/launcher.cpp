#include "mpi/launcher.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace tessera::mpi {

bool has_fellow_ranks() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        if (const char* size = std::getenv(name)) return std::atoi(size) > 1;
    }
    return std::getenv("PMIX_RANK") != nullptr;
}

void restore_opencl_drivers() {
    const std::string name = "OCL_ICD_FILENAMES";
    const char* inherited = std::getenv(name.c_str());
    if (inherited == nullptr) return;
    std::string drivers = inherited;

    // The pieces that were cut off follow the variable, as entries without an equals sign.
    std::ifstream of_launcher("/proc/" + std::to_string(getppid()) + "/environ");
    std::string entry;
    while (std::getline(of_launcher, entry, '\0')) {
        if (entry == name + "=" + drivers) break;
    }
    while (std::getline(of_launcher, entry, '\0') && entry.find('=') == std::string::npos) {
        drivers += ":" + entry;
    }
    setenv(name.c_str(), drivers.c_str(), 1);
}

}  // namespace tessera::mpi

#ifdef __SANITIZE_ADDRESS__
/// Open MPI leaks from plug-ins that it has unloaded by the end, which no suppression can name.
extern "C" int __lsan_is_turned_off() {
    return tessera::mpi::has_fellow_ranks() ? 1 : 0;
}
#endif
