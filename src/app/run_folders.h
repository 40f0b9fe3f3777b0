#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/run_job.h"

namespace tessera::app {

/// The jobs of `tessera run DECK DECK...`, or of `--replicas N`. Each writes in a folder of its
/// own: its deck's, or a numbered one, which is made. A file that an option names is taken from
/// those folders if any of them has it. With one deck and no copies, it is just `job`.
std::vector<RunJob> jobs_in_folders(const RunJob& job, const std::vector<std::string>& decks,
                                    std::optional<int> copies);

}  // namespace tessera::app
