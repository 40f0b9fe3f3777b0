#include "output/plot.h"

#include <cstdio>

#include "app/command.h"
#include "app/mdrun_files.h"

namespace tessera::app {
namespace {

/// Without -deffnm, mdrun gives only the log and the summary the prefix.
output::Prefix names_of_run(const std::filesystem::path& path) {
    const output::Prefix own(path), of_mdrun = with_mdrun_names(path);
    return exists(own.with(".edr")) || !exists(of_mdrun.with(".edr")) ? own : of_mdrun;
}

class Plot : public Command {
public:
    void declare(Usage& usage) override {
        usage.may_run_apart = true;
        usage.add({.names = "PREFIX",
                   .target = &prefix_,
                   .help = "What the run had after -o",
                   .required = true});
        usage.examples = {"tessera plot md"};
    }

    ExitStatus run() override {
        const output::Prefix prefix = names_of_run(prefix_);
        const std::filesystem::path page = prefix.with(".html");
        const bool existed = std::filesystem::exists(page);
        replace_file(page, output::plot_page(prefix));
        std::printf("%s %s\n", existed ? "Replaced" : "Wrote", page.c_str());
        return ExitStatus::done;
    }

private:
    std::filesystem::path prefix_;
};

const Registration<Plot> registration(
    "plot", "Write a page of a run's temperatures, box, energies and timings");

}  // namespace
}  // namespace tessera::app
