add_library(tessera_options INTERFACE)
target_include_directories(tessera_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tessera_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${TESSERA_WERROR}>:-Werror>)
# GCC 12 sees overlapping copies in "text" + std::string, where there are none.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(tessera_options INTERFACE -Wno-restrict)
endif()

# The time is in the kernels, so the host's code gains nothing from the slower build of -O3.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(TESSERA_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(tessera_options INTERFACE
    ${sanitizers} -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  target_link_options(tessera_options INTERFACE ${sanitizers})
endif()

# Most of the compiler's time would go to reading the same headers again. This makes a target that
# has read them, and the other arguments, for others to reuse.
function(tessera_precompile name)
  set(standard algorithm array chrono cmath filesystem fstream functional map memory mutex numbers
    numeric optional random set span sstream string thread variant vector)
  list(TRANSFORM standard REPLACE ".+" "<\\0>")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE tessera_options fmt::fmt-header-only)
  target_precompile_headers(${name} PRIVATE ${standard} ${ARGN})
  set(precompiled ${name} PARENT_SCOPE)
endfunction()

# Builds the sources of the current folder as tessera_<name>, linked to the other arguments.
function(tessera_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(tessera_${name} STATIC ${sources})
  target_link_libraries(tessera_${name} PUBLIC tessera_options ${ARGN})
  target_precompile_headers(tessera_${name} REUSE_FROM ${precompiled})
endfunction()
