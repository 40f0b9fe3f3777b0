# Turns TESSERA_GPU into the list TESSERA_BACKENDS, and into macros for whoever links
# tessera_backends.
find_path(TESSERA_CUDA_HEADERS nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include
  DOC "The folder with cuda.h and nvrtc.h")

if(TESSERA_CUDA_HEADERS)
  set(default_backends Both)
else()
  set(default_backends OpenCL)
endif()
set(TESSERA_GPU ${default_backends} CACHE STRING "The backends to build: OpenCL, CUDA or Both")
set_property(CACHE TESSERA_GPU PROPERTY STRINGS OpenCL CUDA Both)

if(TESSERA_GPU STREQUAL "Both")
  set(TESSERA_BACKENDS opencl cuda)
elseif(TESSERA_GPU MATCHES "^(OpenCL|CUDA)$")
  string(TOLOWER ${TESSERA_GPU} TESSERA_BACKENDS)
else()
  message(FATAL_ERROR "TESSERA_GPU must be OpenCL, CUDA or Both, not '${TESSERA_GPU}'")
endif()
if("cuda" IN_LIST TESSERA_BACKENDS AND NOT TESSERA_CUDA_HEADERS)
  message(FATAL_ERROR "TESSERA_GPU=${TESSERA_GPU} needs the CUDA toolkit: set CUDAToolkit_ROOT")
endif()
message(STATUS "Backends: ${TESSERA_BACKENDS}")

add_library(tessera_backends INTERFACE)
foreach(backend ${TESSERA_BACKENDS})
  string(TOUPPER ${backend} name)
  target_compile_definitions(tessera_backends INTERFACE TESSERA_WITH_${name})
endforeach()
