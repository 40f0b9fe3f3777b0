file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tessera ${sources})
target_precompile_headers(tessera REUSE_FROM ${precompiled})
target_link_libraries(tessera PRIVATE tessera_bench tessera_deck tessera_plumed tessera_run)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
set_target_properties(tessera PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  UNITY_BUILD OFF) # every subcommand has a `registration`
add_custom_command(TARGET tessera POST_BUILD
  COMMAND tessera manual man > tessera.1
  COMMAND tessera manual bash > tessera.bash
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
