#pragma once

// What SIGTERM, SIGINT and SIGUSR1 do.
namespace tessera::app {

/// They end the process at once, with status 1: a run that has not begun to step has nothing to
/// save.
void exit_on_stop_signals();

/// From the first call on they are only noted. Returns the last that has come, or zero.
int listen_for_stop_signals();

}  // namespace tessera::app
