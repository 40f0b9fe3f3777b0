tessera_tests(mesh tessera_mesh tessera_reference)

add_executable(mesh_on_ranks ranks/main.cpp)
target_link_libraries(mesh_on_ranks PRIVATE tessera_testing tessera_mesh tessera_reference GTest::gtest)
add_dependencies(mesh_tests mesh_on_ranks)
