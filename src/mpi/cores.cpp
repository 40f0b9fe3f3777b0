#include "mpi/cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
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

/// Open MPI 4's mpirun hands its options for binding and mapping on as variables. Version 5 does
/// not, but it reads some.
bool variables_choose_binding() {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        for (const char* option :
             {"OMPI_MCA_hwloc_base_", "OMPI_MCA_rmaps_base_mapping_policy",
              "OMPI_MCA_rmaps_base_cpus_per", "OMPI_MCA_orte_rankfile", "PRTE_MCA_hwloc_default_",
              "PRTE_MCA_rmaps_default_mapping_policy"}) {
            if (std::string_view(*entry).starts_with(option)) return true;
        }
    }
    return false;
}

/// Whether this process's parent is Open MPI 5's mpirun, and was told nothing about binding. On
/// other nodes the parent is a daemon, which does not show what mpirun was told.
bool parent_is_plain_prterun() {
    constexpr std::array options = {"bind-to",  "bindto",   "map-by",   "mapby",  "cpu-set",
                                    "cpu-list", "cpus-per", "rankfile", "hwloc_", "rmaps_"};
    std::ifstream command_line("/proc/" + std::to_string(getppid()) + "/cmdline");
    std::string word;
    std::getline(command_line, word, '\0');
    if (!word.ends_with("prterun")) return false;
    while (std::getline(command_line, word, '\0')) {
        word.erase(0, word.find_first_not_of('-'));
        if (std::ranges::any_of(options, [&](const char* name) { return word.starts_with(name); }))
            return false;
    }
    return true;
}

bool has_default_binding() {
    return !variables_choose_binding() &&
           (std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr || parent_is_plain_prterun());
}

}  // namespace

int cores_of_machine() {
    return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

Cores allowed_cores() {
    return cores_of(0);
}

Cores usable_cores() {
    // A placement may narrow the allowed cores, and another may follow it.
    static const Cores at_first = has_default_binding() ? cores_of(getppid()) : allowed_cores();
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
