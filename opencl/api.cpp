#include "opencl/api.h"

#include <stdexcept>

#include "support/format.h"

namespace tessera::opencl {
namespace {

const char* meaning(cl_int status) {
    switch (status) {
        case CL_DEVICE_NOT_AVAILABLE:
            return "the device is busy or switched off";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE:
            return "out of device memory";
        case CL_OUT_OF_RESOURCES:
            return "out of resources, or a kernel made a bad access";
        case CL_OUT_OF_HOST_MEMORY:
            return "out of host memory";
        case CL_INVALID_COMMAND_QUEUE:
        case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
            return "earlier work failed";
        default:
            return "the driver refused";
    }
}

}  // namespace

void check(cl_int status, const char* doing) {
    if (status == CL_SUCCESS) return;
    throw std::runtime_error(
        format("OpenCL error {} while {}: {}", status, doing, meaning(status)));
}

}  // namespace tessera::opencl
