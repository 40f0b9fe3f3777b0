#pragma once

namespace tessera::app {

/// From the first call on, SIGTERM, SIGINT and SIGUSR1 no longer end the process. Returns the last
/// of them that has come, or zero.
int listen_for_stop_signals();

}  // namespace tessera::app
