#pragma once

namespace tessera {

template <class T>
constexpr T square(T value) {
    return value * value;
}

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
    return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
    return divide_up(value, multiple) * multiple;
}

/// A container's size as the type that indexes atoms.
template <class Container>
constexpr int size_of(const Container& container) {
    return static_cast<int>(container.size());
}

}  // namespace tessera
