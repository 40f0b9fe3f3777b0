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

# Runs each named class of a Python script's tests on the built program, as <suite>.<class>.
# GROMACS's random closing quote is turned off, since it may look like what a test searches for.
function(tessera_script_tests suite script)
  set(modules ${PROJECT_SOURCE_DIR}/tests/output:${PROJECT_BINARY_DIR}/python-packages)
  foreach(case ${ARGN})
    string(REPLACE ".test_" "." name ${suite}.${case})
    add_test(NAME ${name} COMMAND
      ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:tessera> ${case})
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
      ENVIRONMENT "PYTHONPATH=${modules};GMX_NO_QUOTES=1")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
