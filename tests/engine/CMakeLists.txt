tessera_tests(engine tessera_run tessera_deck)

add_executable(engine_on_ranks on_ranks/decomposed_test.cpp)
target_link_libraries(engine_on_ranks PRIVATE tessera_testing tessera_run tessera_deck)
set_target_properties(engine_on_ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_dependencies(engine_tests tessera engine_on_ranks)
target_compile_definitions(engine_tests PRIVATE
  TESSERA_PROGRAM="$<TARGET_FILE:tessera>" ENGINE_ON_RANKS="$<TARGET_FILE:engine_on_ranks>")
