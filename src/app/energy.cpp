#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "app/deck_options.h"
#include "app/device_options.h"
#include "app/mesh_option.h"

#include "model/validation.h"
#include "mpi/session.h"
#include "output/lambda_slopes.h"
#include "run/make_simulation.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

using NamedEnergies = std::vector<std::pair<std::string, double>>;

struct Report {
    int atoms = 0;
    std::optional<std::array<int, 3>> grid;
    NamedEnergies terms, group_terms, slopes;
    std::vector<double> foreign;
    Matrix3 virial{};
    std::vector<std::pair<double, double>> pull;  // each coordinate's value and force
};

NamedEnergies group_terms_of(const System& system, const Potential& potential, bool with_pairs) {
    NamedEnergies terms;
    const std::vector<std::string>& names = system.energy_groups.names;
    auto pair = potential.group_pairs.begin();
    for (auto first = names.begin(); pair != potential.group_pairs.end(); ++first) {
        for (auto second = first; second != names.end(); ++second, ++pair) {
            const std::string groups = format("{}-{}", *first, *second);
            terms.emplace_back("Coul-SR:" + groups, pair->coulomb_short_range);
            terms.emplace_back("LJ-SR:" + groups, pair->lj_short_range);
            if (!with_pairs) continue;
            terms.emplace_back("Coul-14:" + groups, pair->coulomb_14);
            terms.emplace_back("LJ-14:" + groups, pair->lj_14);
        }
    }
    return terms;
}

Report make_report(const System& system, const Settings& settings, const Potential& potential) {
    Report report{.atoms = system.atom_count(), .virial = potential.virial};
    if (settings.uses_mesh()) report.grid = settings.mesh.grid;
    for (const std::string& term : potential.energies.terms())
        report.terms.emplace_back(term, potential.energies[term]);
    report.terms.emplace_back("Potential", potential.energies.potential());
    report.group_terms = group_terms_of(
        system, potential, potential.energies.values.contains(energy_term::coulomb_14));
    for (std::size_t index = 0; index < potential.pull.size(); ++index) {
        const PullReading& reading = potential.pull[index];
        report.pull.emplace_back(reading.value * settings.pull.coordinates[index].user_units(),
                                 reading.force + 0.0);
    }
    for (const LambdaPart part : output::separate_parts(settings.free_energy)) {
        if (part == LambdaPart::mass) continue;  // it takes velocities
        report.slopes.emplace_back(
            output::slope_names[static_cast<int>(part)],
            output::reported_slope(settings.free_energy, potential.by_lambda, part));
    }
    report.foreign = potential.by_lambda.foreign;
    return report;
}

std::string as_json(const Report& report) {
    nlohmann::ordered_json json = {{"atoms", report.atoms}, {"pme_grid", nullptr}};
    if (report.grid) json["pme_grid"] = *report.grid;
    for (const auto& [name, value] : report.terms) json["energies"][name] = value;
    for (const auto& [name, value] : report.group_terms) json["group_energies"][name] = value;
    for (const Vec3 row : report.virial) json["virial"].push_back({row.x, row.y, row.z});
    for (const auto& [value, force] : report.pull)
        json["pull"].push_back({{"value", value}, {"force", force}});
    for (const auto& [name, value] : report.slopes) json["dvdl"][name] = value;
    if (!report.foreign.empty()) json["foreign"] = report.foreign;
    // Group names are whatever bytes the index file holds.
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string as_table(const Report& report) {
    std::string text = format("{} atoms", report.atoms);
    if (const auto grid = report.grid) {
        text += format(", PME grid {} x {} x {}", (*grid)[0], (*grid)[1], (*grid)[2]);
    }
    text += "\n";
    NamedEnergies differences;
    for (const double difference : report.foreign)
        differences.emplace_back(format("To lambda state {}", differences.size()), difference);
    for (const NamedEnergies* part :
         {&report.terms, &report.group_terms, &report.slopes, &std::as_const(differences)}) {
        if (!part->empty()) text += "\n";
        for (const auto& [name, value] : *part) {
            const bool is_huge = std::abs(value) >= 1e12;
            text += format("{:<32} {:>18} kJ/mol\n", name,
                           is_huge ? format("{:.6e}", value) : format("{:.4f}", value));
        }
    }
    return text;
}

void write_forces(const std::filesystem::path& path, const std::vector<Vec3>& forces) {
    std::ofstream file(path);
    if (!file) throw InputError(format("cannot write {}: {}", path.string(), std::strerror(errno)));
    for (const Vec3 force : forces)
        file << format("{:.9g} {:.9g} {:.9g}\n", force.x, force.y, force.z);
    file.close();
    if (!file)
        throw std::runtime_error(
            format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

void require_finite(const NamedEnergies& terms) {
    for (const auto& [name, value] : terms) {
        if (std::isfinite(value)) continue;
        throw std::runtime_error(
            format("the energy \"{}\" is not finite: atoms overlap, or a term is outside its range",
                   name));
    }
}

/// A minimiser may be allowed to start from positions whose energy is wrong.
void require_right_energy(const deck::Deck& deck) {
    for (const Finding& finding :
         validate_positions(deck.system, deck.settings, deck.state.box, deck.state.positions)) {
        if (finding.severity != Severity::note)
            throw InputError(format("the energy would be wrong; raise {}", finding.option));
    }
}

class Energy : public Command {
public:
    void declare(Usage& usage) override {
        deck_.declare(usage);
        usage.add(
            {"--forces", &forces_file_, "Write fx fy fz for each atom, in kJ/mol/nm", "FILE"});
        usage.add({"--json", &json_, "Print JSON instead of a table"});
        usage.add({"--as-run", &as_run_, "Use the stored tuning and the mesh that run would"});
        mesh_.declare(usage);
        usage.add({"--pme-ranks", &pme_ranks_, "Ranks that compute only the PME mesh", "N"});
        device_.declare(usage);
        usage.examples = {
            "tessera energy inputs/peptide",
            "tessera energy inputs/peptide --backend reference --json --forces f.txt"};
    }

    ExitStatus run() override {
        const mpi::Communicator& world = mpi::Session::world();
        deck::Deck deck = deck_.load(Warnings::pass, world.is_root());
        require_right_energy(deck);
        const engine::SimulationOptions options{.device = device_.get(),
                                                .untuned = !as_run_,
                                                .single_point = true,
                                                .pme_ranks = pme_ranks_,
                                                .mesh = mesh_.get()};

        const auto simulation =
            run::make_simulation(deck.system, deck.settings, std::move(deck.state), options, world);
        Report report = make_report(deck.system, deck.settings, simulation->potential());
        if (const auto grid = simulation->describe().compact_grid) report.grid = grid;
        const std::vector<Vec3> forces =
            forces_file_.empty() ? std::vector<Vec3>{} : simulation->forces();
        if (!world.is_root()) return ExitStatus::done;

        std::fputs((json_ ? as_json(report) : as_table(report)).c_str(), stdout);
        if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
        if (!forces_file_.empty()) write_forces(forces_file_, forces);
        require_finite(report.terms);
        return ExitStatus::done;
    }

private:
    DeckOptions deck_;
    DeviceOptions device_;
    MeshOption mesh_;
    std::filesystem::path forces_file_;
    bool json_ = false;
    bool as_run_ = false;
    std::optional<int> pme_ranks_;
};

const Registration<Energy> registration("energy", "Print the energies of a deck's coordinates");

}  // namespace
}  // namespace tessera::app
