#include <algorithm>
#include <limits>

#include "app/device_options.h"
#include "app/exchange_flags.h"
#include "app/gromacs_style.h"
#include "app/mdrun_extras.h"
#include "app/mdrun_files.h"
#include "app/mesh_option.h"
#include "app/run_job.h"
#include "mpi/cores.h"
#include "mpi/session.h"
#include "output/process.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

/// "0,1", or "01" where every id is one digit.
std::vector<int> device_ids_in(const std::string& text) {
    const bool has_commas = text.find(',') != std::string::npos;
    std::vector<int> ids;
    bool begins_id = true;
    for (const char letter : text) {
        if (letter == ',' && !begins_id) {
            begins_id = true;
            continue;
        }
        if (letter < '0' || letter > '9' || (!begins_id && ids.back() > 999))
            throw InputError(format("-gpu_id takes numbers, as in 0,1 or 01, not '{}'", text));
        if (begins_id) ids.push_back(0);
        ids.back() = 10 * ids.back() + (letter - '0');
        begins_id = !has_commas;
    }
    return ids;
}

/// The first OpenCL device that is no GPU, or else the reference.
void choose_cpu(gpu::DeviceOptions& options) {
    options.backend = "reference";
    options.devices.clear();
    if (std::ranges::count(gpu::built_backends(), "opencl") == 0) return;
    for (const gpu::DeviceInfo& device : gpu::list_devices("opencl").devices) {
        if (device.capabilities.is_gpu) continue;
        options.backend = "opencl";
        options.devices = {device.id};
        return;
    }
}

class Mdrun : public Command {
public:
    void declare(Usage& usage) override {
        usage.is_gromacs_style = true;
        files_.declare(usage);
        usage.add({"-tableb", &bonded_tables_,
                   "Tables for bonded terms (table_b0.xvg beside the .tpr)", "FILES"});
        usage.add(
            {"-nsteps", &steps_, "Steps from here on; -1 for no limit, -2 for the .tpr's", "N"});
        usage.add({"-maxh", &max_hours_, "Stop at a checkpoint within this wall time", "H"});
        usage.add({"-cpt", &checkpoint_minutes_, "Wall time between checkpoints (15)", "MINUTES"});
        usage.add({"-cpnum,-nocpnum", &output_.keeps_every_checkpoint,
                   "Keep every checkpoint, under its step"});
        usage.add({"-append,-noappend", &appends_,
                   "Append to the outputs (yes), or write numbered parts"});
        usage.add({"-confout,-noconfout", &output_.writes_final_structure,
                   "Write the final structure (yes)"});
        usage.add({"-reprod,-noreprod", &deterministic_,
                   "Repeat bit for bit on the same device and ranks"});
        usage.add({"-resethway,-noresethway", &times_second_half_, "Time only the second half"});
        usage.add({"-resetstep", &untimed_steps_, "Time only what follows so many steps", "N"});
        usage.add({"-rerunvsite,-norerunvsite", &rebuilds_sites_,
                   "With -rerun, build virtual sites anew"});
        usage.add({"-v,-nov", &is_verbose_, "Progress is shown with or without it"});
        usage.add({"-nb",
                   &processor_,
                   "With cpu, the whole step runs on the CPU",
                   "",
                   {"auto", "cpu", "gpu"}});
        usage.add({"-gpu_id", &device_ids_, "Devices, as `tessera devices` numbers them", "IDS"});
        usage.add(
            {"-nt", &threads_, "The most threads that compute on the CPU, over all ranks", "N"});
        usage.add({"-ntomp", &threads_of_rank_, "The same for each rank", "N"});
        usage.add({"-ntmpi", &thread_ranks_, "Multiplies -ntomp; ranks come from mpirun", "N"});
        usage.add({"-npme", &mesh_ranks_, "Ranks that compute only the mesh", "N"});
        usage.add({"-multidir", &folders_, "Run a replica in each of these folders", "DIR..."});
        exchange_.declare(usage);
        mesh_.declare(usage);
        device_.declare(usage);
        extras_.declare(usage);
        usage.remarks =
            "Other hints about speed, such as -pme, -update, -pin and -nstlist, are accepted with "
            "a\n"
            "note. A flag for a method that Tessera lacks, such as -awh or -ei, is refused.";
        usage.examples = {"tessera mdrun -v -deffnm md", "tessera mdrun -deffnm md -cpi -maxh 24",
                          "tessera mdrun -multidir t300 t310 t320 -replex 500",
                          "mpirun -np 4 tessera mdrun -s next.tpr -cpi state.cpt -noappend"};
    }

    ExitStatus run() override {
        extras_.refuse_missing_methods();
        if (steps_ < steps_of_deck) throw InputError("-nsteps must be -2 or more");
        if (mesh_ranks_ < -1) throw InputError("-npme must be -1 or more");
        if (std::min({threads_, threads_of_rank_, thread_ranks_}) < 0)
            throw InputError("-nt, -ntomp and -ntmpi must be 0 or more");

        const run::ExchangeOptions exchange = exchange_.get();
        const engine::SimulationOptions simulation = simulation_options();
        const std::string note = note_on_hints();
        if (!note.empty() && mpi::Session::world().is_root())
            output::tell("tessera: note: " + note);

        std::vector<RunJob> jobs;
        for (const std::string& folder : folders_.empty() ? Words{""} : folders_) {
            if (!folders_.empty() && !std::filesystem::is_directory(folder))
                throw InputError(format("-multidir {}: there is no such folder", folder));
            files_.enter(folder);
            jobs.push_back(job_for(simulation));
            jobs.back().run.name = folder;
            if (!note.empty()) jobs.back().run.files.notes.push_back("Note: " + note);
        }
        if (!files_.is_given("-rerun")) return carry_out(jobs, exchange);
        if (files_.is_given("-cpi"))
            throw InputError("-rerun cannot go on from a checkpoint: leave -cpi out");
        if (!folders_.empty() || exchange.interval > 0)
            throw InputError("-rerun takes one run at a time: leave -multidir and -replex out");
        return rerun(jobs.front(),
                     {.trajectory = files_.path_of("-rerun"), .rebuilds_sites = rebuilds_sites_});
    }

private:
    static constexpr std::int64_t steps_of_deck = -2;

    static int ranks() { return mpi::Session::world().size(); }

    /// In the folder that the files have entered.
    RunJob job_for(const engine::SimulationOptions& simulation) const {
        RunJob job{.run = run_options(),
                   .simulation = simulation,
                   .counts_from_checkpoint = true,
                   .times_second_half = times_second_half_};
        job.deck.sources.run_input = files_.path_of("-s");
        for (const std::string& table : bonded_tables_)
            job.deck.sources.bonded_tables.push_back(files_.folder() / table);
        if (files_.is_given("-plumed")) job.plumed = files_.path_of("-plumed");
        if (steps_ != steps_of_deck) job.steps = steps_;
        return job;
    }

    run::RunOptions run_options() const {
        run::RunOptions options{.files = {.prefix = files_.outputs(), .mdrun = output_},
                                .resume = files_.is_given("-cpi"),
                                .deterministic = deterministic_,
                                .resume_from = files_.path_of("-cpi"),
                                .appends = appends_};
        options.checkpoint_seconds = checkpoint_minutes_ < 0
                                         ? std::numeric_limits<double>::infinity()
                                         : 60 * checkpoint_minutes_;
        if (max_hours_ > 0) options.max_hours = max_hours_;
        if (untimed_steps_ > 0) options.untimed_steps = untimed_steps_;
        return options;
    }

    engine::SimulationOptions simulation_options() const {
        engine::SimulationOptions options;
        options.device = device_.get();
        if (!device_ids_.empty()) options.device.devices = device_ids_in(device_ids_);
        if (mesh_ranks_ >= 0 && ranks() > 1) options.pme_ranks = mesh_ranks_;
        options.mesh = mesh_.get();
        const bool keeps_mesh = extras_.forbids_tuning() || files_.is_given("-rerun");
        if (keeps_mesh && options.mesh == engine::MeshKind::compact)
            throw InputError("--mesh compact cannot go with -notunepme or -rerun");
        if (keeps_mesh) options.mesh = engine::MeshKind::of_deck;
        limit_threads();  // before any driver starts
        if (processor_ == "cpu" && options.device.backend != "reference")
            choose_cpu(options.device);
        return options;
    }

    /// Threads are not bound to cores, since jobs that share a node would all take the same.
    void limit_threads() const {
        std::int64_t wanted = threads_of_rank_;
        if (ranks() == 1) wanted *= std::max(thread_ranks_, 1);
        if (threads_ > 0) wanted = std::max(threads_ / ranks(), 1);
        if (wanted > 0 && wanted < size_of(mpi::usable_cores()))
            gpu::expect_share_of_cpu({.compute_units = static_cast<int>(wanted)});
    }

    std::string note_on_hints() const {
        std::vector<std::string> hints = extras_.hints();
        if (ranks() > 1) std::erase(hints, "-notunepme");
        if (thread_ranks_ > 1) hints.emplace_back("-ntmpi");
        if (mesh_ranks_ > 0 && ranks() == 1) hints.emplace_back("-npme");
        std::string list;
        for (const std::string& hint : hints) list += (list.empty() ? "" : ", ") + hint;
        if (list.empty()) return {};
        return format("left aside, with no change to the physics: {}", list);
    }

    MdrunFiles files_;
    MdrunExtras extras_;
    Words folders_, bonded_tables_;
    ExchangeFlags exchange_;
    DeviceOptions device_;
    MeshOption mesh_;
    output::MdrunOptions output_;
    std::int64_t steps_ = steps_of_deck;
    std::int64_t untimed_steps_ = -1;
    double max_hours_ = -1;
    double checkpoint_minutes_ = 15;
    std::optional<bool> appends_;
    bool deterministic_ = false, times_second_half_ = false, is_verbose_ = false,
         rebuilds_sites_ = false;
    std::string processor_ = "auto", device_ids_;
    int threads_ = 0, threads_of_rank_ = 0, thread_ranks_ = 0, mesh_ranks_ = -1;
};

const Registration<Mdrun> registration("mdrun", "Run a .tpr with the flags and files of gmx mdrun");

}  // namespace
}  // namespace tessera::app
