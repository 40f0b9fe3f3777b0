tessera_component(gpu tessera_support)

file(GLOB_RECURSE device_code CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/*)
file(GLOB preludes CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/opencl/prelude*.h ${PROJECT_SOURCE_DIR}/cuda/prelude*.h)
list(APPEND device_code ${preludes})
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${device_code}"
    -DOUTPUT=embedded_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${device_code} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  COMMENT "Embedding the kernels" VERBATIM)
target_sources(tessera_gpu PRIVATE embedded_files.cpp)
set_source_files_properties(embedded_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The backends join this library, since they implement its interface and it chooses among them.
target_include_directories(tessera_gpu PRIVATE ${PROJECT_SOURCE_DIR})
set_source_files_properties(selection.cpp PROPERTIES
  COMPILE_DEFINITIONS $<TARGET_PROPERTY:tessera_backends,INTERFACE_COMPILE_DEFINITIONS>)
foreach(backend ${TESSERA_BACKENDS})
  add_subdirectory(${PROJECT_SOURCE_DIR}/${backend} ${PROJECT_BINARY_DIR}/${backend})
endforeach()
