#include "domain/cores.h"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace tessera::domain {
namespace {

Cores cores_of(pid_t process) {
    cpu_set_t set;
    const bool is_known = sched_getaffinity(process, sizeof set, &set) == 0;
    Cores cores;
    for (int core = 0; core < (is_known ? CPU_SETSIZE : sysconf(_SC_NPROCESSORS_ONLN)); ++core) {
        if (!is_known || CPU_ISSET(core, &set)) cores.push_back(core);
    }
    return cores;
}

/// mpirun hands its options for binding and mapping on as these variables.
bool user_chose_binding() {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        for (const char* option : {"OMPI_MCA_hwloc_base_", "OMPI_MCA_rmaps_base_mapping_policy",
                                   "OMPI_MCA_rmaps_base_cpus_per", "OMPI_MCA_orte_rankfile"}) {
            if (std::string_view(*entry).starts_with(option)) return true;
        }
    }
    return false;
}

}  // namespace

Cores allowed_cores() {
    return cores_of(0);
}

void run_on(const Cores& cores) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int core : cores) CPU_SET(core, &set);
    std::error_code ignored;  // only speed depends on it
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
        sched_setaffinity(std::atoi(thread.path().filename().c_str()), sizeof set, &set);
    }
}

void undo_default_binding() {
    if (std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr && !user_chose_binding()) {
        run_on(cores_of(getppid()));
    }
}

}  // namespace tessera::domain
