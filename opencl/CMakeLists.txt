find_package(OpenCL REQUIRED GLOBAL)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(tessera_gpu PRIVATE ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY tessera_gpu PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tessera_gpu PRIVATE OpenCL::OpenCL)
