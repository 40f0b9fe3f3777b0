add_executable(rank_scenarios scenarios/main.cpp)
target_link_libraries(rank_scenarios PRIVATE tessera_domain)

tessera_tests(ranks tessera_domain)
add_dependencies(ranks_tests rank_scenarios tessera)
target_compile_definitions(ranks_tests PRIVATE
  RANK_SCENARIOS="$<TARGET_FILE:rank_scenarios>" TESSERA_PROGRAM="$<TARGET_FILE:tessera>")
