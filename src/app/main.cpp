#include <cstdio>
#include <exception>
#include <new>

#include "app/command_line.h"
#include "app/launch.h"
#include "app/signals.h"
#include "mpi/session.h"
#include "support/errors.h"

namespace {

using tessera::app::ExitStatus;
using tessera::mpi::Session;

int fail(Session& session, const std::exception& error, ExitStatus status) {
    // As soon as one rank has left with this error, the launcher signals those that are leaving.
    tessera::app::listen_for_stop_signals();
    return session.fail(static_cast<int>(status), [&] {
        std::fflush(stdout);
        std::fprintf(stderr, "tessera: error: %s\n", error.what());
    });
}

}  // namespace

int main(int count, char** arguments) {
    Session session;
    try {
        session.call_the_roll();
        // Results, help included, come from the root alone.
        if (!Session::world().is_root() && std::freopen("/dev/null", "w", stdout) == nullptr) {
            throw std::runtime_error("cannot open /dev/null");
        }
        tessera::app::Command* command = tessera::app::parse_command_line(count, arguments);
        tessera::app::check_launch(command);
        return static_cast<int>(command ? command->run() : ExitStatus::done);
    } catch (const tessera::InputError& error) {
        return fail(session, error, ExitStatus::bad_input);
    } catch (const std::bad_alloc&) {
        return fail(session, std::runtime_error("out of host memory"), ExitStatus::failed);
    } catch (const std::exception& error) {
        return fail(session, error, ExitStatus::failed);
    }
}
