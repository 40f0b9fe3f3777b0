tessera_component(testing tessera_deck tessera_gpu GTest::gtest GTest::gmock)
target_include_directories(tessera_testing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
set_source_files_properties(folders.cpp PROPERTIES
  COMPILE_DEFINITIONS TESSERA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(tessera_testing PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_testing PRIVATE tessera_backends)
