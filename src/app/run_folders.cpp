#include "app/run_folders.h"

#include <algorithm>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& deck) {
    if (!fs::exists(deck)) throw InputError(format("{}: no such deck", deck.string()));
    return fs::is_directory(deck) ? deck : deck.parent_path();
}

void make_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directory(folder, error);
    if (error)
        throw InputError(format("cannot make the folder {}: {}", folder.string(), error.message()));
}

std::vector<fs::path*> inputs_of(RunJob& job) {
    deck::Sources& sources = job.deck.sources;
    return {&sources.run_input, &sources.mdp,        &sources.topology,     &sources.coordinates,
            &sources.index,     &sources.restraints, &sources.restraints_b, &job.run.earlier_state};
}

/// All or none, so that a folder that lacks a file is an error and not a run from the wrong one.
void prefer_own_inputs(std::vector<RunJob>& jobs, const std::vector<fs::path>& folders) {
    for (std::size_t input = 0; input < inputs_of(jobs.front()).size(); ++input) {
        const fs::path name = *inputs_of(jobs.front())[input];
        const auto has_it = [&](const fs::path& folder) { return fs::exists(folder / name); };
        if (name.empty() || std::ranges::none_of(folders, has_it)) continue;
        for (std::size_t index = 0; index < jobs.size(); ++index)
            *inputs_of(jobs[index])[input] = folders[index] / name;
    }
}

}  // namespace

std::vector<RunJob> jobs_in_folders(const RunJob& job, const std::vector<std::string>& decks,
                                    std::optional<int> copies) {
    constexpr int most_copies = 10000;
    if (copies && (*copies < 1 || *copies > most_copies))
        throw InputError(format("--replicas must be from 1 to {}", most_copies));
    std::vector<RunJob> originals(std::max<std::size_t>(decks.size(), 1), job);
    for (std::size_t index = 0; index < decks.size(); ++index)
        originals[index].deck.sources.deck = decks[index];
    if (originals.size() == 1 && !copies) return originals;

    const fs::path prefix = job.run.files.prefix.text();
    const bool has_several_decks = decks.size() > 1;
    if (has_several_decks && prefix.is_absolute())
        throw InputError("with several decks, -o names the outputs within each deck's folder");
    std::vector<fs::path> homes;
    for (const RunJob& original : originals)
        homes.push_back(has_several_decks ? folder_of(original.deck.sources.deck) : "");
    if (copies && has_several_decks) prefer_own_inputs(originals, homes);

    std::vector<RunJob> jobs;
    std::vector<fs::path> folders;
    for (std::size_t index = 0; index < originals.size(); ++index) {
        for (int copy = 0; copy < copies.value_or(1); ++copy) {
            RunJob& added = jobs.emplace_back(originals[index]);
            fs::path folder = homes[index], output = folder / prefix;
            if (copies) {
                folder = output.parent_path() / format("replica-{:02}", copy);
                output = folder / prefix.filename();
                make_folder(folder);
                added.copy = copy;
            }
            added.run.files.prefix = output::Prefix(output);
            added.run.name = copies ? folder.string() : decks[index];
            folders.push_back(folder);
        }
    }
    prefer_own_inputs(jobs, folders);
    return jobs;
}

}  // namespace tessera::app
