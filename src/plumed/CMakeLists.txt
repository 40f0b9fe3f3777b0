tessera_component(plumed tessera_output tessera_mpi ${CMAKE_DL_LIBS})
