#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::gpu {

/// Values that are compiled into a program as macros.
class Constants {
public:
    Constants& set(const std::string& name, bool value);
    Constants& set(const std::string& name, int value);
    Constants& set(const std::string& name, double value);                    // as a float
    Constants& set(const std::string& name, std::span<const int> values);     // as "1, 2, 3"
    Constants& set(const std::string& name, std::span<const double> values);  // likewise
    Constants& set(const std::string& name, const char* value) = delete;

    /// Sets all that `others` has.
    Constants& include(const Constants& others);

    /// One #define for each constant.
    std::string definitions() const;

private:
    std::map<std::string, std::string> values_;  // literals, by name
};

/// A kernel's parameter, as its source declares it.
struct Parameter {
    std::string name;
    std::string type;  // without qualifiers and star
    bool is_pointer = false;
};

class Kernel {
public:
    virtual ~Kernel() = default;

    std::string name;
    std::vector<Parameter> parameters;
    int group_size = 1;  // from the source's KERNEL(...) line
};

class Program {
public:
    virtual ~Program() = default;
    virtual std::shared_ptr<const Kernel> kernel(std::string_view name) = 0;
};

}  // namespace tessera::gpu
