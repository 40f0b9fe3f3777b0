#pragma once

#include <gtest/gtest.h>

#include <string_view>

namespace tessera::testing {

/// Whether `action` throws an `Error` whose message holds `part`.
template <class Error = std::exception>
::testing::AssertionResult fails_with(const auto& action, std::string_view part) {
    try {
        action();
    } catch (const Error& error) {
        const bool found = std::string_view(error.what()).find(part) != std::string_view::npos;
        return ::testing::AssertionResult(found) << "the message is: " << error.what();
    }
    return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tessera::testing
