find_package(OpenCL REQUIRED GLOBAL)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(tessera_gpu PRIVATE ${sources})
target_link_libraries(tessera_gpu PRIVATE OpenCL::OpenCL)
