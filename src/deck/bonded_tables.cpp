#include "deck/bonded_tables.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "deck/record.h"
#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

namespace fs = std::filesystem;

/// By the number of atoms in a term, from two.
struct TableForm {
    char letter;
    const char* terms;
    double start;
    std::optional<double> end;
    double unit;  // of the first column, in nm or radians
};
constexpr TableForm table_forms[] = {{'b', "bonds", 0, std::nullopt, 1},
                                     {'a', "angles", 0, 180, units::degree},
                                     {'d', "dihedrals", -180, 180, units::degree}};

constexpr int fewest_table_rows = 4;

struct TableColumns {
    std::vector<double> places, energies, forces;
};

void add_table_row(const Words& words, TableColumns& columns) {
    constexpr double largest = 1e36;  // it must fit a float
    constexpr double unevenness = 0.01;
    if (words.size() != 3) {
        throw BadLine{format("a table has 3 columns, x, V(x) and -V'(x), but this line has {}",
                             words.size())};
    }
    const std::array targets = {&columns.places, &columns.energies, &columns.forces};
    for (int column = 0; column < 3; ++column) {
        const std::optional<double> value = to_number(words[column]);
        if (!value) throw BadLine{why_not_a_number(words[column])};
        if (std::abs(*value) > largest) throw BadLine{format("{} is too large", *value)};
        targets[column]->push_back(*value);
    }
    const std::vector<double>& x = columns.places;
    const int last = size_of(x) - 1;
    if (last == 0) return;
    const double step = x[last] - x[last - 1],
                 earlier = last > 1 ? x[last - 1] - x[last - 2] : step;
    if (step <= 0 || std::abs(step - earlier) > unevenness * earlier)
        throw BadLine{"the first column must rise in equal steps"};
}

/// The slopes, per interval, of the cubic spline through the energies. Its third derivative at an
/// end is that of the last four points, unless it `ends_flat`.
std::vector<double> spline_slopes(std::span<const double> v, bool ends_flat) {
    const int last = size_of(v) - 1;
    const auto at_end = [&](int first, int of_four) {
        const double third = v[of_four + 3] - 3 * v[of_four + 2] + 3 * v[of_four + 1] - v[of_four];
        return 2 * (v[first + 1] - v[first]) + third / 6;
    };
    // Elimination leaves slopes[i] + factors[i] slopes[i + 1] on the left of equation i.
    std::vector<double> slopes = {at_end(0, 0)}, factors = {1};
    for (int i = 1; i < last; ++i) {
        factors.push_back(1 / (4 - factors.back()));
        slopes.push_back((3 * (v[i + 1] - v[i - 1]) - slopes.back()) * factors.back());
    }
    slopes.push_back(
        ends_flat ? 0 : (at_end(last - 1, last - 3) - slopes.back()) / (1 - factors.back()));
    for (int i = last - 1; i >= 0; --i) slopes[i] -= factors[i] * slopes[i + 1];
    return slopes;
}

/// As in GROMACS, a column of zeros asks for this, and zero energies at either end are no data.
void derive_forces(double spacing, TableColumns& columns) {
    const std::vector<double>& v = columns.energies;
    const auto is_set = [](double energy) { return energy != 0; };
    const auto first = std::ranges::find_if(v, is_set);
    auto end = std::find_if(v.rbegin(), v.rend(), is_set).base();
    const bool ends_flat = v.end() - end > 1;
    end = ends_flat ? end + 1 : v.end();
    if (end - first < fewest_table_rows)
        throw BadLine{"the forces are zero, and there are too few energies to derive them"};
    std::ranges::transform(spline_slopes({first, end}, ends_flat),
                           columns.forces.begin() + (first - v.begin()),
                           [&](double slope) { return -slope / spacing; });
}

/// The mean relative difference between the forces and the energies' centred differences.
double force_mismatch(double spacing, const TableColumns& columns) {
    const std::vector<double>&v = columns.energies, &forces = columns.forces;
    double sum = 0;
    int count = 0;
    for (int i = 1; i + 1 < size_of(v); ++i) {
        if (v[i - 1] == 0 || v[i + 1] == 0 || forces[i] == 0) continue;
        const double expected = (v[i - 1] - v[i + 1]) / (2 * spacing);
        sum += 2 * std::abs(forces[i] - expected) / (std::abs(forces[i]) + std::abs(expected));
        ++count;
    }
    return sum / std::max(count, 1);
}

void fill_table(TableColumns columns, Place file, BondedTable& table, Problems& problems) {
    constexpr double suspicious_mismatch = 0.2;
    const TableForm& form = table_forms[table.atoms - 2];
    const std::vector<double>& x = columns.places;
    if (size_of(x) < fewest_table_rows)
        throw BadLine{format("a table needs at least {} rows", fewest_table_rows)};
    if (x.front() != form.start || x.back() != form.end.value_or(x.back())) {
        throw BadLine{format("a table for {} must go from {}{}, not from {} to {}", form.terms,
                             form.start, form.end ? " to 180 degrees" : " nm", x.front(),
                             x.back())};
    }
    const double spacing = (x.back() - x.front()) / (size_of(x) - 1);
    const auto is_zero = [](double value) { return value == 0; };
    if (std::ranges::all_of(columns.forces, is_zero) &&
        !std::ranges::all_of(columns.energies, is_zero)) {
        if (table.atoms == 4)
            throw BadLine{"the forces are zero; a table for dihedrals needs them"};
        derive_forces(spacing, columns);
        problems.note(file, "the forces are zero, so those of a cubic spline are used");
    } else if (const double mismatch = force_mismatch(spacing, columns);
               mismatch > suspicious_mismatch) {
        problems.note(file,
                      "the forces differ by {:.0f}% on average from minus the slope of the "
                      "energies{}",
                      100 * mismatch, form.end ? ", per degree" : "");
    }
    table.spacing = spacing * form.unit;
    table.energies = std::move(columns.energies);
    for (const double force : columns.forces) table.slopes.push_back(-force / form.unit);
}

void read_table(const fs::path& path, BondedTable& table, Problems& problems) {
    const std::optional<TextFile> file = read_text(path, problems);
    if (!file) return;
    Place place;
    try {
        TableColumns columns;
        Lines lines(*file);
        while (const std::optional<std::string_view> line = lines.next()) {
            place = lines.place();
            const Words words = split(line->substr(0, line->find_first_of("#@&")));
            if (!words.empty()) add_table_row(words, columns);
        }
        place = {file->start.file};
        fill_table(std::move(columns), place, table, problems);
    } catch (const BadLine& bad) {
        problems.error(place, "{}", bad.message);
    }
}

/// By their endings, such as "_b0.xvg".
std::map<std::string, fs::path> tables_by_ending(const std::vector<std::string>& named,
                                                 Problems& problems) {
    std::map<std::string, fs::path> files;
    for (std::string name : named) {
        if (!name.ends_with(".xvg")) name += ".xvg";
        const std::string stem = fs::path(name).stem();
        const std::size_t start = stem.rfind('_');
        const std::string tag = start == stem.npos ? "" : stem.substr(start + 1);
        if (tag.size() < 2 || tag.find_first_of("bad") != 0 || !to_integer(tag.substr(1))) {
            problems.error({},
                           "the name of the table '{}' must tell its use, by an ending such as "
                           "_b0.xvg, _a1.xvg or _d2.xvg",
                           name);
        } else if (const auto [earlier, is_new] = files.emplace("_" + tag + ".xvg", name);
                   !is_new && earlier->second != name) {
            problems.error({}, "'{}' and '{}' are both table {}", earlier->second.string(), name,
                           tag);
        }
    }
    return files;
}

/// The atoms of a term and the number of its table, for each table.
std::set<std::pair<int, int>> tables_in_use(const System& system) {
    std::set<std::pair<int, int>> used;
    const auto add_all = [&](const std::vector<Term>& terms) {
        for (const Term& term : terms) {
            if (is_tabulated(term.kind))
                used.emplace(shape_of(term.kind).atoms, static_cast<int>(term.parameters[0]));
        }
    };
    for (const MoleculeType& type : system.molecule_types) add_all(type.terms);
    add_all(system.intermolecular_terms);
    return used;
}

}  // namespace

void read_bonded_tables(const std::vector<std::string>& named, const fs::path& folder,
                        Place topology, System& system, Problems& problems) {
    const std::map<std::string, fs::path> by_ending = tables_by_ending(named, problems);
    for (const auto& [atoms, number] : tables_in_use(system)) {
        const TableForm& form = table_forms[atoms - 2];
        const std::string ending = format("_{}{}.xvg", form.letter, number);
        const bool is_named = by_ending.contains(ending);
        const fs::path path = is_named ? by_ending.at(ending) : folder / ("table" + ending);
        if (std::error_code error; !is_named && !fs::exists(path, error)) {
            problems.error({topology.file},
                           "table {} for {} is missing: there is no '{}', and no file that ends in "
                           "{} is named with --bonded-table, or with -tableb of mdrun",
                           number, form.terms, path.string(), ending);
            continue;
        }
        read_table(path, system.bonded_tables.emplace_back(BondedTable{atoms, number}), problems);
    }
}

}  // namespace tessera::deck
