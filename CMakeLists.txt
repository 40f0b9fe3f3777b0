cmake_minimum_required(VERSION 3.25)
project(Tessera VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TESSERA_WERROR "Treat compiler warnings as errors" OFF)
option(TESSERA_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(CMAKE_UNITY_BUILD "Compile a folder's files in batches, which halves a whole build" ON)
option(TESSERA_TESTS "Build the tests" ON)

include(cmake/Backends.cmake)
include(cmake/Components.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
tessera_precompile(library_headers ${PROJECT_SOURCE_DIR}/src/support/format.h)

# In order of dependence: a component uses only those before it.
foreach(component support model gpu mpi deck output plumed domain search forces mesh alchemy dynamics
    reference engine check tuning run bench app)
  add_subdirectory(src/${component})
endforeach()

include(cmake/Install.cmake)

if(TESSERA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
