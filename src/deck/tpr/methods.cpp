#include "deck/tpr/methods.h"

#include <array>

#include "model/free_energy.h"
#include "support/arithmetic.h"

namespace tessera::deck::tpr {
namespace {

/// grompp fills the components that the mdp left out from fep-lambdas, and marks the others.
int read_lambda_vectors(OptionWriter& out) {
    constexpr std::array names = lambda_part_names;
    const int states = out.in.count(8);
    if (states == 0) return 0;
    std::array<std::string, names.size()> vectors;
    std::array<bool, names.size()> is_separate{};
    for (std::string& vector : vectors) {
        for (int state = 0; state < states; ++state) {
            // They are doubles, but grompp has parsed them in its own precision.
            append(vector, out.text_of(out.in.floating(8), out.in.layout.real_size));
        }
        for (bool& mark : is_separate) mark = out.in.flag();
    }
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (!is_separate[at] && vectors[at] == vectors[0]) continue;
        out.set(format("{}-lambdas", names[at]), vectors[at]);
    }
    return states;
}

void read_expanded_ensemble(OptionWriter& out, int states) {
    Stream& in = out.in;
    out.set("init-lambda-weights", out.text_of(out.read_reals(states)));
    if (states > 0 && !in.has(since::histogram_counts)) in.flag();
    out.integers("nstexpanded");
    out.keyword("lmc-move", "no metropolis barker gibbs metropolized-gibbs");
    out.keyword("lmc-stats",
                "no metropolis-transition barker-transition minvar wang-landau "
                "weighted-wang-landau");
    out.integers("lmc-repeats lmc-gibbsdelta lmc-forced-nstart lmc-seed");
    out.reals("mc-temperature");
    out.flags("symmetrized-transition-matrix");
    out.integers("nst-transition-matrix mininum-var-min weight-c-range");
    out.reals("wl-scale wl-ratio init-wl-delta");
    out.flags("wl-oneovert");
    out.keyword("lmc-weights-equil",
                "no yes wl-delta number-all-lambda number-steps number-samples count-ratio");
    out.integers("weight-equil-number-steps weight-equil-number-samples");
    out.integers("weight-equil-number-all-lambda");
    out.reals("weight-equil-wl-delta weight-equil-count-ratio");
    if (!in.has(since::histogram_counts)) return;
    out.set("init-lambda-counts", out.text_of(out.read_reals(states)));
    out.set("init-wl-histogram-counts", out.text_of(out.read_reals(states)));
}

void read_pull_group(OptionWriter& out, int number, int atom_count) {
    Stream& in = out.in;
    std::vector<int> atoms = in.indices(in.integer(), atom_count, "atom");
    const std::vector<double> weights = out.read_reals(in.integer());
    const int reference = in.integer();  // -1 for one atom, or for weighting by a cosine
    if (number == 0) return;             // it stands for a fixed point
    in.require(reference >= -1 && reference < atom_count, "a pull group's atom is unknown");
    const std::string group = format("pull-group{}", number);
    const int without_reference = atoms.size() > 1 ? -1 : 0;
    out.set(group + "-pbcatom", std::to_string(reference >= 0 ? reference + 1 : without_reference));
    out.set(group + "-weights", out.text_of(weights));
    out.set(group + "-name", out.add_group(group, std::move(atoms)));
}

void read_pull_coordinate(OptionWriter& out, int number, int group_count) {
    Stream& in = out.in;
    const auto name = [&](const char* ending) { return format("pull-coord{}-{}", number, ending); };
    const std::string_view type = out.keyword(
        name("type"),
        "umbrella constraint constant-force flat-bottom flat-bottom-high external-potential");
    if (type == "external-potential") out.set(name("potential-provider"), in.text());
    out.keyword(name("geometry"),
                "distance direction cylinder direction-periodic direction-relative angle dihedral "
                "angle-axis transformation");
    std::string groups, dimensions;
    for (const int group : in.indices(in.integer(), group_count, "pull group")) {
        append(groups, std::to_string(group));
    }
    out.set(name("groups"), groups);
    for (int axis = 0; axis < 3; ++axis) append(dimensions, in.integer() != 0 ? "Y" : "N");
    out.set(name("dim"), dimensions);
    if (in.has(since::pull_expressions)) out.set(name("expression"), in.text());
    out.set(name("origin"), out.text_of(out.read_reals(3)));
    out.set(name("vec"), out.text_of(out.read_reals(3)));
    in.flag();  // "start" stays off, as grompp has added the starting value to "init"
    for (const char* ending : {"init", "rate", "k", "kB"}) out.reals(name(ending));
}

void skip_awh_bias(Stream& in) {
    in.skip_integers(2);
    in.skip_doubles(in.has(since::awh_growth_factor) ? 3 : 2);
    in.skip_integers(1);
    if (in.has(since::awh_metric_scaling)) {
        in.flag();
        in.skip_doubles(1);
    }
    in.skip_doubles(1);
    const std::int64_t dimensions = in.count(64);
    in.skip_integers(1);
    in.flag();
    if (in.has(since::gromacs_2026)) in.skip_doubles(1);
    in.skip_integers(2 * dimensions);
    in.skip_doubles(7 * dimensions);
}

/// The leaves of a tree of keys and values. A leaf's name is its keys, joined by dashes.
class Leaves {
public:
    explicit Leaves(OptionWriter& out) : out_(out), in_(out.in) { read_object("", 0); }

    std::map<std::string, std::string> values;

private:
    void read_object(const std::string& path, int depth) {
        for (int left = in_.count(9); left > 0; --left) {
            const std::string_view key = in_.text();
            read_value(path.empty() ? std::string(key) : format("{}-{}", path, key), depth + 1);
        }
    }

    void read_value(const std::string& path, int depth) {
        constexpr int deepest = 16;
        constexpr std::size_t longest = 256;
        in_.require(depth <= deepest && path.size() <= longest, "a key is too long");
        const char kind = static_cast<char>(in_.byte());
        if (kind == 'O') return read_object(path, depth);
        if (kind != 'A') return append(values[path], read_leaf(kind));
        for (int left = in_.count(2); left > 0; --left) read_value(path, depth + 1);
    }

    std::string read_leaf(char kind) {
        switch (kind) {
            case 's':
                return std::string(in_.text());
            case 'b':
                return in_.flag() ? "yes" : "no";
            case 'i':
                return std::to_string(in_.integer());
            case 'l':
                return std::to_string(in_.long_integer());
            case 'f':
                return out_.text_of(in_.floating(4), 4);
            case 'd':
                return out_.text_of(in_.floating(8), 8);
            default:
                in_.fail("a value is of no known kind");
        }
    }

    OptionWriter& out_;
    Stream& in_;
};

}  // namespace

void read_free_energy(OptionWriter& out) {
    Stream& in = out.in;
    out.keyword("free-energy", "no yes static slow-growth expanded");
    out.integers("init-lambda-state");
    out.doubles("init-lambda delta-lambda");
    const int states = read_lambda_vectors(out);
    out.reals("sc-alpha");
    out.integers("sc-power");
    out.reals("sc-r-power sc-sigma");
    out.flags("sc-coul");
    out.integers("nstdhdl");
    out.keyword("separate-dhdl-file", "yes no");
    out.keyword("dhdl-derivatives", "yes no");
    out.integers("dh-hist-size");
    out.doubles("dh-hist-spacing");
    out.keyword("dhdl-print-energy", "no total potential yes");
    if (in.has(since::gapsys)) {
        out.keyword("sc-function", "beutler gapsys");
        out.reals("sc-gapsys-scale-linpoint-lj sc-gapsys-scale-linpoint-q sc-gapsys-sigma-lj");
    }
    out.integers("calc-lambda-neighbors");
    if (out.flags("simulated-tempering")) {
        out.keyword("simulated-tempering-scaling", "geometric exponential linear");
        out.reals("sim-temp-high sim-temp-low");
        in.skip_reals(states);  // the temperatures, which follow from these
    }
    if (in.flag()) read_expanded_ensemble(out, states);
}

void read_pulling(OptionWriter& out, int atom_count) {
    Stream& in = out.in;
    if (!out.flags("pull")) return;
    const int groups = in.count(12);
    const int coordinates = in.count(64);
    out.set("pull-ngroups", std::to_string(groups - 1));
    out.set("pull-ncoords", std::to_string(coordinates));
    out.reals("pull-cylinder-r pull-constr-tol");
    out.flags("pull-print-com pull-print-ref-value pull-print-components");
    out.integers("pull-nstxout pull-nstfout");
    if (in.has(since::pull_previous_centre)) out.flags("pull-pbc-ref-prev-step-com");
    for (int group = 0; group < groups; ++group) read_pull_group(out, group, atom_count);
    for (int number = 1; number <= coordinates; ++number) read_pull_coordinate(out, number, groups);
    if (in.has(since::pull_averages)) out.flags("pull-xout-average pull-fout-average");
}

void read_awh(OptionWriter& out) {
    Stream& in = out.in;
    if (!out.flags("awh")) return;
    const int biases = in.count(4);
    in.skip_integers(6);
    in.flag();
    for (int bias = 0; bias < biases; ++bias) skip_awh_bias(in);
}

void read_rotation(OptionWriter& out) {
    Stream& in = out.in;
    if (!out.flags("rotation")) return;
    const int groups = in.count(4);
    in.skip_integers(2);
    for (int group = 0; group < groups; ++group) {
        in.skip_integers(2);
        const std::int64_t atoms = in.count(4);
        in.skip_integers(atoms + 2);
        in.skip_reals(3 * atoms + 12);
    }
}

void read_swapping(OptionWriter& out) {
    Stream& in = out.in;
    if (out.keyword("swapcoords", "no X Y Z") == "no") return;
    for (int groups = in.count(4); groups > 0; --groups) {
        in.text();
        in.skip_integers(in.count(4) + 2L);
    }
    in.flag();
    in.flag();
    in.skip_integers(2);
    in.skip_reals(9);
}

void read_quantum_region(OptionWriter& out) {
    Stream& in = out.in;
    const bool is_on = out.flags("QMMM");
    in.skip_integers(1);
    in.skip_reals(1);
    const int groups = in.integer();
    for (int group = 0; is_on && group < groups; ++group) {
        in.skip_integers(9);
        in.skip_reals(2);
        in.byte();
    }
}

void read_modules(OptionWriter& out) {
    out.in.part = "modules";
    std::map<std::string, std::string> values = Leaves(out).values;
    for (const char axis : {'x', 'y', 'z'}) {
        std::string field;
        for (const char* key : {"E0", "omega", "t0", "sigma"}) {
            const auto leaf =
                values.extract(format("applied-forces-electric-field-{}-{}", axis, key));
            append(field, leaf ? leaf.mapped() : "0");
        }
        out.set(format("electric-field-{}", axis), field);
    }
    // The other keys are mdp options below a heading. One that Tessera does not know is an error.
    for (const auto& [path, value] : values) {
        std::string_view name = path;
        for (const std::string_view heading : {"applied-forces-", "fast-multipole-method-"}) {
            if (name.starts_with(heading)) name.remove_prefix(heading.size());
        }
        out.set(name, value);
    }
    // The second tree holds what active modules have read from their own files.
    if (out.in.has(since::density_fitting)) Leaves{out};
}

}  // namespace tessera::deck::tpr
