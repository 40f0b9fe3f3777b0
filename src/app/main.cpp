#include <cstdio>
#include <exception>

#include "app/command.h"
#include "support/errors.h"

namespace {

using tessera::app::ExitStatus;

ExitStatus fail(const std::exception& error, ExitStatus status) {
    std::fflush(stdout);
    std::fprintf(stderr, "tessera: error: %s\n", error.what());
    return status;
}

ExitStatus run(int count, char** arguments) {
    try {
        tessera::app::Command* command = tessera::app::parse_command_line(count, arguments);
        return command ? command->run() : ExitStatus::done;
    } catch (const tessera::InputError& error) {
        return fail(error, ExitStatus::bad_input);
    } catch (const std::exception& error) {
        return fail(error, ExitStatus::failed);
    }
}

}  // namespace

int main(int count, char** arguments) {
    return static_cast<int>(run(count, arguments));
}
