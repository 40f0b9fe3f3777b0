find_package(nlohmann_json REQUIRED)
tessera_tests(energy nlohmann_json::nlohmann_json)
add_dependencies(energy_tests tessera)
