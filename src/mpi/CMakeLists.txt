find_package(MPI REQUIRED COMPONENTS C)
tessera_component(mpi tessera_gpu MPI::MPI_C)
target_compile_definitions(tessera_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
