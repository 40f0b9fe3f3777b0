add_executable(amd_kernels main.cpp)
target_link_libraries(amd_kernels PRIVATE tessera_testing tessera_run tessera_bench)

foreach(target gfx906 gfx90a gfx1030)
  add_test(NAME AmdKernels.UseNoScratch/${target} COMMAND amd_kernels --quick ${target})
  set_tests_properties(AmdKernels.UseNoScratch/${target} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
