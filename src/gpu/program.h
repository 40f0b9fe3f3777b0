#pragma once

#include <map>
#include <memory>
#include <set>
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

    /// Those that `others` lacks, or has with another value.
    std::vector<std::string> names_beyond(const Constants& others) const;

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

/// What a program is compiled from.
struct ProgramText {
    std::string name, text;
    Constants constants;
    std::set<std::string, std::less<>> words;  // of the text, and of all that it includes
};

/// What the host reads from a kernel's heading.
struct Signature {
    std::vector<Parameter> parameters;
    std::shared_ptr<const ProgramText> joinable_from;  // null unless it is JOINABLE
};

class Kernel : public Signature {
public:
    virtual ~Kernel() = default;

    std::string name;
    int group_size = 1;  // from the source's KERNEL(...) line
    std::size_t local_memory = 0;
};

class Program {
public:
    virtual ~Program() = default;
    virtual std::shared_ptr<const Kernel> kernel(std::string_view name) = 0;
};

}  // namespace tessera::gpu
