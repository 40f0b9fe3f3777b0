#include "app/device_options.h"

#include <charconv>

#include "gpu/restrictions.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {

void DeviceOptions::declare(Usage& usage, bool with_backend) {
    if (with_backend) {
        usage.add({"--backend",
                   &options_.backend,
                   "By default the fastest GPU, else a CPU device, else the reference",
                   "NAME",
                   {"auto", "opencl", "cuda", "reference"}});
    }
    usage.add({.names = "--device",
               .target = &ids_,
               .help = "Devices of the backend, as `tessera devices` numbers them",
               .value_name = "ID[,ID...]",
               .comma_separated = true});
    usage.add({"--subgroup-size", &options_.subgroup_size,
               "The sub-group width: 8, 16, 32 or 64, or 0 for none", "N"});
    usage.add(
        {.names = "--without",
         .target = &options_.without,
         .help = "Do as if the device lacked these",
         .value_name = "NAME[,NAME...]",
         .choices = {"fp64", "int64-atomics", "float-atomics", "large-groups", "large-local-memory",
                     "raw-addresses", "shared-launches", "joint-launches"},
         .comma_separated = true});
    usage.add({"--no-self-check", &options_.skips_self_check,
               "Do not check a device against the reference before its first use"});
}

gpu::DeviceOptions DeviceOptions::get() const {
    gpu::DeviceOptions options = options_;
    for (const std::string& text : ids_) {
        const char* end = text.data() + text.size();
        const auto [stop, error] =
            std::from_chars(text.data(), end, options.devices.emplace_back());
        if (error != std::errc{} || stop != end) {
            throw InputError(format("--device takes numbers, not '{}'", text));
        }
    }
    gpu::check_restrictions(options);
    return options;
}

}  // namespace tessera::app
