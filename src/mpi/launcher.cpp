#include "mpi/launcher.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::mpi {

bool has_fellow_ranks() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        if (const char* size = std::getenv(name)) return std::atoi(size) > 1;
    }
    return std::getenv("PMIX_RANK") != nullptr;
}

void require_lone_launch() {
    // The nearest launcher comes first: mpirun's ranks inherit Slurm's count of its daemons.
    for (const std::string name :
         {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        const char* size = std::getenv(name.c_str());
        if (size == nullptr) continue;
        // The shell of `srun --pty` passes its step's variables on to whatever is typed into it.
        const bool is_typed = name.starts_with("SLURM") && std::getenv("SLURM_PTY_PORT") != nullptr;
        if (std::atoi(size) <= 1 || is_typed) return;
        throw InputError(format(
            "the launcher started {1} processes ({0}={1}), but MPI does not recognise it, so each "
            "would run alone. Use the mpirun of the MPI library that Tessera was built with, or "
            "`srun --mpi=pmix`. For separate runs on purpose, start each as `env -u {0} tessera`",
            name, size));
    }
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
