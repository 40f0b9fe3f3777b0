#include "mpi/cores.h"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace tessera::mpi {
namespace {

Cores cores_of(pid_t process) {
    cpu_set_t set;
    const bool is_known = sched_getaffinity(process, sizeof set, &set) == 0;
    Cores cores;
    for (int core = 0; core < (is_known ? CPU_SETSIZE : cores_of_machine()); ++core) {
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

int cores_of_machine() {
    return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

Cores allowed_cores() {
    return cores_of(0);
}

Cores usable_cores() {
    const bool has_default_binding =
        std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr && !user_chose_binding();
    // A placement may narrow the allowed cores, and another may follow it.
    static const Cores at_first = has_default_binding ? cores_of(getppid()) : allowed_cores();
    return at_first;
}

void run_on(const Cores& cores) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int core : cores) CPU_SET(core, &set);
    std::error_code ignored;  // only speed depends on the binding
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored))
        sched_setaffinity(std::atoi(thread.path().filename().c_str()), sizeof set, &set);
}

}  // namespace tessera::mpi
