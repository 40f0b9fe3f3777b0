find_package(nlohmann_json REQUIRED)
tessera_tests(energy nlohmann_json::nlohmann_json)
add_dependencies(energy_tests tessera)
target_compile_definitions(energy_tests PRIVATE TESSERA_PROGRAM="$<TARGET_FILE:tessera>")
