#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// What a guest and its host say to each other. Both are the same binary on the same machine.
namespace tessera::gpu::guest {

/// Something that the host keeps for the guest.
using Id = std::uint64_t;

/// How a guest's message begins. Each mirrors a call of the device's interface, but for the last
/// two: they answer Reply::act.
enum class Request {
    allocate,
    pin,
    peak_bytes,
    write,
    read,
    compile,
    compile_text,
    kernel,
    prepare,
    run,
    run_timed,
    run_once,
    finish,
    release,
    go_on,
    give_up
};

/// How a host's message begins. With `act`, a plan has reached one of the guest's host actions.
enum class Reply { done, failed, not_compiled, act };

/// Plain values and strings, which are taken in the order in which they were put.
class Message {
public:
    Message() = default;
    explicit Message(std::string bytes) : bytes_(std::move(bytes)) {}

    template <class... Values>
    Message& put(const Values&... values) {
        (put_one(values), ...);
        return *this;
    }

    template <class T>
    T take() {
        T value;
        std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
        return value;
    }

    /// Valid as long as the message.
    std::string_view take_text() { return take_bytes(take<std::size_t>()); }

    const std::string& bytes() const { return bytes_; }

private:
    template <class T>
    void put_one(const T& value) {
        if constexpr (std::is_convertible_v<T, std::string_view>) {
            put_one(std::string_view(value).size());
            bytes_ += value;
        } else {
            static_assert(std::is_trivially_copyable_v<T>);
            bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
    }

    std::string_view take_bytes(std::size_t size) {
        return std::string_view(bytes_).substr(std::exchange(taken_, taken_ + size), size);
    }

    std::string bytes_;
    std::size_t taken_ = 0;
};

}  // namespace tessera::gpu::guest
