#pragma once

#include <string>
#include <vector>

#include "gpu/capabilities.h"
#include "model/settings.h"
#include "search/tuning.h"
#include "tuning/regression.h"

namespace tessera::tuning {

using search::Tuning;

/// A member of Tuning, and the values that are worth trying.
struct Axis {
    enum class Needs { free_lists, gpu, subgroups, register_caps, mesh };

    std::string name;
    std::string family;  // what --vary calls it
    int Tuning::*member;
    std::vector<int> values;  // ascending
    Needs needs;
};

const std::vector<Axis>& all_axes();
std::vector<std::string> all_families();

/// The axes that can change the speed of a deck on a device.
class Space {
public:
    /// No families means all of them.
    Space(const gpu::DeviceInfo& device, const Settings& settings,
          const std::vector<std::string>& families);

    const std::vector<Axis>& axes() const { return axes_; }
    Shape shape() const;

    /// What no axis varies keeps its default.
    Tuning at(const Point& point) const;

private:
    std::vector<Axis> axes_;
};

/// The members that differ from their defaults, as in "pair-group 64, lanes 1".
std::string to_string(const Tuning& tuning);

}  // namespace tessera::tuning
