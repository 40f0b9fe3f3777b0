find_package(MPI REQUIRED COMPONENTS C)
tessera_component(domain tessera_model tessera_gpu MPI::MPI_C)
target_compile_definitions(tessera_domain PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
