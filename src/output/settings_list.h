#pragma once

#include <string>
#include <vector>

#include "model/settings.h"

namespace tessera::output {

enum class OnResume { fixed, may_change };

/// Checkpoints store the fixed settings, so none of those ever changes its name or its value's
/// form.
struct ListedSetting {
    std::string name;  // the mdp option, where there is one
    std::string value;
    OnResume on_resume;
};

/// Every field of Settings, as text. The log and a checkpoint's fingerprint follow from this list.
std::vector<ListedSetting> list_settings(const Settings& settings);

}  // namespace tessera::output
