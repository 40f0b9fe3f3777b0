find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)

tessera_component(output tessera_deck tessera_model)
target_link_libraries(tessera_output PRIVATE hdf5::hdf5 nlohmann_json::nlohmann_json)
set_source_files_properties(process.cpp PROPERTIES
  COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
