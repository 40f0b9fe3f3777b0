#pragma once

// What a rank learns from the environment that its launcher gave it.
namespace tessera::mpi {

bool has_fellow_ranks();

/// For a process that MPI has left alone. Throws InputError if its launcher started several, each
/// of which would do the whole work and write the same files.
void require_lone_launch();

/// mpirun asks OpenCL about the machine, and the CUDA toolkit's ICD loader then cuts mpirun's own
/// OCL_ICD_FILENAMES at each colon, so that ranks inherit only the first driver. Restores the list.
void restore_opencl_drivers();

}  // namespace tessera::mpi
