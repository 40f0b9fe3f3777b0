tessera_tests(engine tessera_run tessera_deck)

add_executable(engine_on_ranks on_ranks/bias_test.cpp on_ranks/decomposed_test.cpp
  on_ranks/extension_test.cpp on_ranks/list_guard_test.cpp)
target_link_libraries(engine_on_ranks PRIVATE tessera_testing tessera_run tessera_deck)

target_precompile_headers(engine_on_ranks REUSE_FROM ${precompiled})

add_dependencies(engine_tests tessera engine_on_ranks)
