#include "app/device_options.h"
#include "app/exchange_flags.h"
#include "app/mesh_option.h"
#include "app/run_folders.h"
#include "output/process.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

namespace fs = std::filesystem;

std::string grompp_advice(const DeckOptions& deck, const output::Prefix& prefix) {
    const deck::Sources& sources = deck.sources;
    std::string command = "gmx grompp";
    const auto add = [&](const char* flag, const fs::path& named,
                         std::initializer_list<const char*> defaults) {
        fs::path path = named;
        for (const char* name : defaults) {
            if (path.empty() && !sources.deck.empty() && fs::exists(sources.deck / name))
                path = sources.deck / name;
        }
        if (!path.empty()) command += format(" {} {}", flag, output::shell_word(path));
    };
    add("-f", sources.mdp, {"run.mdp"});
    add("-p", sources.topology, {"topol.top"});
    add("-c", sources.coordinates, {"conf.gro"});
    add("-n", sources.index, {"index.ndx"});
    add("-r", sources.restraints, {"restraint.gro", "conf.gro"});
    add("-rb", sources.restraints_b, {});
    return format(
        "Molecules are whole in every frame. For a tool that insists on a .tpr{}:\n  {} -o {} "
        "-maxwarn 10",
        sources.overrides.empty() ? "" : ", put the --set options into the mdp, then", command,
        output::shell_word(prefix.with(".tpr")));
}

class Run : public Command {
public:
    void declare(Usage& usage) override {
        deck_.declare(usage, &decks_);
        usage.add({"-t", &run_.earlier_state, "Start a new stage from a checkpoint, .cpt or .trr",
                   "FILE"});
        usage.add({.names = "-o,--output",
                   .target = &prefix_,
                   .help = "Write PREFIX.log, PREFIX.gro and the rest",
                   .value_name = "PREFIX",
                   .required = true});
        usage.add({"--steps", &steps_, "Steps from the start of the run, -1 for no limit", "N"});
        usage.add({"--resume", &run_.resume, "Go on from PREFIX's checkpoint, if there is one"});
        usage.add({"--checkpoint-every", &run_.checkpoint_seconds,
                   "Wall time between checkpoints (900)", "SECONDS"});
        usage.add(
            {"--max-hours", &run_.max_hours, "Stop at a checkpoint within this wall time", "H"});
        usage.add({"--plumed", &plumed_, "Bias or analyse the run with this PLUMED input", "FILE"});
        usage.add({"--h5md", &run_.files.h5md, "Write an H5MD trajectory as well"});
        usage.add({"--deterministic", &run_.deterministic,
                   "Repeat bit for bit on the same device and ranks"});
        usage.add({"--pme-ranks", &simulation_.pme_ranks, "Ranks that compute only the mesh", "N"});
        usage.add(
            {"--no-tune", &simulation_.untuned, "Keep the deck's mesh, and use no stored tuning"});
        mesh_.declare(usage);
        usage.add({"--replicas", &copies_, "Repeat each deck with different seeds", "N"});
        exchange_.declare(usage);
        device_.declare(usage);
        usage.examples = {
            "tessera run inputs/peptide -o md",
            "tessera run -f npt.mdp -p topol.top -c nvt.gro -t nvt.checkpoint.h5 -o npt",
            "tessera run window-* -o md --replex 500",
            "mpirun -np 4 tessera run deck -o md --resume --max-hours 24"};
    }

    ExitStatus run() override {
        check_numbers();
        simulation_.device = device_.get();
        simulation_.mesh = mesh_.get();
        run_.files.prefix = output::Prefix(prefix_);
        const run::ExchangeOptions exchange = exchange_.get();
        std::vector<RunJob> jobs =
            jobs_in_folders({deck_, run_, simulation_, steps_}, decks_, copies_);
        for (RunJob& job : jobs) {
            job.plumed = plumed_;
            const deck::Sources& sources = job.deck.sources;
            if (!fs::is_regular_file(sources.deck) && sources.run_input.empty())
                job.run.files.notes = {grompp_advice(job.deck, job.run.files.prefix)};
        }
        return carry_out(jobs, exchange);
    }

private:
    void check_numbers() const {
        if (steps_ && *steps_ < -1)
            throw InputError("--steps must be 0 or more, or -1 for no limit");
        if (!(run_.checkpoint_seconds >= 0))
            throw InputError("--checkpoint-every must be 0 or more");
        if (run_.max_hours && !(*run_.max_hours > 0))
            throw InputError("--max-hours must be more than 0");
        if (simulation_.pme_ranks.value_or(0) < 0)
            throw InputError("--pme-ranks must be 0 or more");
    }

    DeckOptions deck_;
    std::vector<std::string> decks_;
    std::optional<int> copies_;
    ExchangeFlags exchange_;
    DeviceOptions device_;
    MeshOption mesh_;
    run::RunOptions run_;
    engine::SimulationOptions simulation_;
    fs::path prefix_, plumed_;
    std::optional<std::int64_t> steps_;
};

const Registration<Run> registration("run",
                                     "Run dynamics or a minimisation, of one deck or of many");

}  // namespace
}  // namespace tessera::app
