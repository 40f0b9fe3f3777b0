#pragma once

#include <string>
#include <vector>

#include "app/command.h"
#include "gpu/selection.h"

namespace tessera::app {

/// The options that choose a device.
class DeviceOptions {
public:
    /// A command with its own --backend passes false.
    void declare(Usage& usage, bool with_backend = true);

    gpu::DeviceOptions get() const;

private:
    gpu::DeviceOptions options_;
    std::vector<std::string> ids_;
};

}  // namespace tessera::app
