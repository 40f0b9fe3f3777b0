#include "app/device_options.h"
#include "app/run_job.h"

namespace tessera::app {
namespace {

class RerunCommand : public Command {
public:
    void declare(Usage& usage) override {
        job_.deck.declare(usage);
        usage.add({.names = "--trajectory",
                   .target = &options_.trajectory,
                   .help = "The frames (.xtc, .trr, .h5md, .gro, .pdb or .g96)",
                   .value_name = "FILE",
                   .required = true});
        usage.add({.names = "-o,--output",
                   .target = &prefix_,
                   .help = "Write PREFIX.edr, PREFIX.log and the rest",
                   .value_name = "PREFIX",
                   .required = true});
        usage.add({"--rebuild-sites", &options_.rebuilds_sites,
                   "Build virtual sites anew in every frame"});
        usage.add({"--plumed", &job_.plumed, "Show each frame to this PLUMED input", "FILE"});
        usage.add({"--deterministic", &job_.run.deterministic,
                   "Repeat bit for bit on the same device and ranks"});
        usage.add(
            {"--pme-ranks", &job_.simulation.pme_ranks, "Ranks that compute only the mesh", "N"});
        device_.declare(usage);
        usage.examples = {
            "tessera rerun inputs/peptide --trajectory md.xtc -o again",
            "tessera rerun deck --set 'energygrps=Protein SOL' --trajectory md.xtc -o groups"};
    }

    ExitStatus run() override {
        job_.run.files.prefix = output::Prefix(prefix_);
        job_.simulation.device = device_.get();
        return rerun(job_, options_);
    }

private:
    RunJob job_;
    DeviceOptions device_;
    run::RerunOptions options_;
    std::filesystem::path prefix_;
};

const Registration<RerunCommand> rerun_registration(
    "rerun", "Compute the energies of a trajectory's frames");

}  // namespace
}  // namespace tessera::app
