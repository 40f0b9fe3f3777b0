tessera_tests(gpu tessera_gpu tessera_backends)
target_include_directories(gpu_tests PRIVATE ${PROJECT_SOURCE_DIR})
