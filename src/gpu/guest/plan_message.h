#pragma once

#include <functional>
#include <map>
#include <memory>

#include "gpu/guest/message.h"
#include "gpu/plan.h"

// Plans on their way from a guest to its host.
namespace tessera::gpu::guest {

/// A guest's memory or kernel, which stands for one that the host keeps.
class Token {
public:
    virtual ~Token() = default;
    virtual Id id() const = 0;
};

/// What the host keeps. Only the guest knows the type of each.
class Kept {
public:
    template <class T>
    Id add(std::shared_ptr<T> object) {
        objects_[++last_] = std::const_pointer_cast<std::remove_const_t<T>>(std::move(object));
        return last_;
    }

    template <class T>
    std::shared_ptr<T> named_in(Message& message) const {
        return std::static_pointer_cast<T>(objects_.at(message.take<Id>()));
    }

    void remove(Id id) { objects_.erase(id); }

private:
    std::map<Id, std::shared_ptr<void>> objects_;
    Id last_ = 0;
};

/// The plan's memories and kernels must be tokens.
void put_plan(Message& message, const Plan& plan);

/// Each host action becomes a call of `act` with the number of its node.
Plan take_plan(Message& message, const Kept& kept, const std::function<void(std::size_t)>& act);

}  // namespace tessera::gpu::guest
