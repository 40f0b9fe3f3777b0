#include "gpu/program.h"

#include <cmath>

#include "support/format.h"

namespace tessera::gpu {
namespace {

std::string literal(int value) {
    return value < 0 ? format("({})", value) : format("{}", value);
}

std::string literal(double value) {
    const auto rounded = static_cast<float>(value);
    if (std::isnan(rounded)) return "NAN";
    const std::string size =
        std::isinf(rounded) ? "INFINITY" : format("{:.8e}f", std::abs(rounded));
    return rounded < 0 ? "(-" + size + ")" : size;
}

template <class T>
std::string listed(std::span<const T> values) {
    if (values.empty()) return "0";  // C has no empty arrays
    std::string text;
    for (const T value : values) text += (text.empty() ? "" : ", ") + literal(value);
    return text;
}

}  // namespace

Constants& Constants::set(const std::string& name, bool value) {
    return set(name, value ? 1 : 0);
}

Constants& Constants::set(const std::string& name, int value) {
    values_[name] = literal(value);
    return *this;
}

Constants& Constants::set(const std::string& name, double value) {
    values_[name] = literal(value);
    return *this;
}

Constants& Constants::set(const std::string& name, std::span<const int> values) {
    values_[name] = listed(values);
    return *this;
}

Constants& Constants::set(const std::string& name, std::span<const double> values) {
    values_[name] = listed(values);
    return *this;
}

Constants& Constants::include(const Constants& others) {
    for (const auto& [name, literal] : others.values_) values_[name] = literal;
    return *this;
}

std::vector<std::string> Constants::names_beyond(const Constants& others) const {
    std::vector<std::string> names;
    for (const auto& [name, literal] : values_) {
        const auto other = others.values_.find(name);
        if (other == others.values_.end() || other->second != literal) names.push_back(name);
    }
    return names;
}

std::string Constants::definitions() const {
    std::string text;
    for (const auto& [name, value] : values_) text += format("#define {} {}\n", name, value);
    return text;
}

}  // namespace tessera::gpu
