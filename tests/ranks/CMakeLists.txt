add_executable(rank_scenarios scenarios/main.cpp)
target_link_libraries(rank_scenarios PRIVATE tessera_domain)

tessera_tests(ranks tessera_domain)
add_dependencies(ranks_tests rank_scenarios tessera)
