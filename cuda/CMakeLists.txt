# The driver and NVRTC are opened at run time, so only the toolkit's headers are needed here.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(tessera_gpu PRIVATE ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY tessera_gpu PROPERTIES
  COMPILE_OPTIONS -isystem${TESSERA_CUDA_HEADERS})
cmake_path(GET TESSERA_CUDA_HEADERS PARENT_PATH toolkit)
set_source_files_properties(api.cpp TARGET_DIRECTORY tessera_gpu PROPERTIES
  COMPILE_DEFINITIONS TESSERA_CUDA_TOOLKIT="${toolkit}")
target_link_libraries(tessera_gpu PRIVATE ${CMAKE_DL_LIBS})
