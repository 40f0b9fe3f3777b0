#pragma once

#include <string>

#include "app/command.h"
#include "engine/options.h"

namespace tessera::app {

class MeshOption {
public:
    void declare(Usage& usage) {
        usage.add({"--mesh",
                   &name_,
                   "The deck's PME mesh, or a smaller one that is as accurate",
                   "KIND",
                   {"auto", "deck", "compact"}});
    }

    engine::MeshKind get() const {
        using enum engine::MeshKind;
        return name_ == "deck" ? of_deck : name_ == "compact" ? compact : fastest;
    }

private:
    std::string name_ = "auto";
};

}  // namespace tessera::app
