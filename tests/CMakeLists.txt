find_package(GTest REQUIRED)
include(GoogleTest)

# Debian's Python has Debian's MDAnalysis and h5py.
set(TESSERA_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python for tests; building needs none")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Tests take longer to optimise than to run.
add_compile_options($<$<CONFIG:Release>:-O1>)

tessera_precompile(test_headers ${PROJECT_SOURCE_DIR}/src/support/format.h <gmock/gmock.h>)
target_link_libraries(test_headers PRIVATE GTest::gmock)

# Builds the sources of the current folder as <name>_tests, linked to the other arguments.
function(tessera_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE tessera_testing ${ARGN} GTest::gtest_main)
  target_precompile_headers(${name}_tests REUSE_FROM ${precompiled})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
