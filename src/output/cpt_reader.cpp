#include "output/cpt_reader.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "model/pull_code.h"
#include "output/cpt_format.h"
#include "output/dhdl_record.h"
#include "output/xdr.h"
#include "support/format.h"

namespace tessera::output {
namespace {

using Numbers = std::vector<double>;

/// What is wrong with the file.
struct Damage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void require(bool holds, const char* otherwise) {
    if (!holds) throw Damage(otherwise);
}

bool has_bit(int flags, int bit) {
    return (flags >> bit & 1) != 0;
}

std::vector<Vec3> as_vectors(const Numbers& numbers, std::int64_t count) {
    require(std::ssize(numbers) == 3 * count, "its box or its atoms are incomplete");
    std::vector<Vec3> vectors;
    for (std::size_t at = 0; at < numbers.size(); at += 3)
        vectors.push_back({numbers[at], numbers[at + 1], numbers[at + 2]});
    return vectors;
}

template <class ThreeRows>
ThreeRows as_rows(const Numbers& numbers) {
    const std::vector<Vec3> rows = as_vectors(numbers, 3);
    return {rows[0], rows[1], rows[2]};
}

double sum_of(const Numbers& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

/// Nothing is allocated for a count before its values have been read, so memory follows the file's
/// size.
class Decoder {
public:
    Decoder(std::string_view bytes, const std::string& name) : in_(bytes), name_(name) {}

    Cpt decode() {
        read_header();
        for (int bit = 0; bit < 32; ++bit) {
            if (has_bit(state_flags_, bit)) entries_[bit] = entry();
        }
        skip_kinetic_energies();
        read_energy_history();
        skip_pull_history();
        read_outputs();
        if (version_ >= cpt::with_module_tree) read_object("modules");
        if (version_ >= cpt::with_simulator_tree) read_object("");
        require(in_.get_int() == cpt::closing_magic, "it does not end as a checkpoint does");
        if (run_.is_own) return {run_, decode_checkpoint(in_.take(in_.bytes_left()), name_)};
        if (const Numbers& stored = entries_[cpt::lambda_state]; stored.size() == 1)
            run_.lambda_state = stored.front();
        if (run_.velocities_lag) take_entries_from_tree();
        State found = state();
        const Box box = found.box;
        return {run_, {.state = std::move(found), .first_box = box}};
    }

private:
    [[noreturn]] void refuse(const std::string& what) const {
        throw InputError(
            format("{0} {1}. To start a new run from its atoms, give state.trr to -t after\n"
                   "  gmx trjconv -f {0} -o state.trr",
                   name_, what));
    }

    void refuse_if_used(const char* method) {
        if (in_.get_int() != 0) refuse(format("has the state of {}, which Tessera lacks", method));
    }

    void skip_ints(std::size_t count) { in_.take(4 * count); }

    void read_header() {
        require(in_.get_int() == cpt::opening_magic, "it does not begin as a checkpoint does");
        run_.is_own = in_.get_string().starts_with(cpt::own_name);
        for (int build_or_process = 0; build_or_process < 5; ++build_or_process) in_.get_string();
        version_ = in_.get_int();
        if (version_ < cpt::oldest_version || version_ > cpt::newest_version) {
            refuse(format("has checkpoint version {}, which is not of GROMACS 2018 to 2026",
                          version_));
        }
        run_.is_double = in_.get_int() != 0;
        in_.get_string();  // the host
        atoms_ = in_.get_int();
        skip_ints(4);  // groups, two kinds of links and lambda states: entries have their counts
        run_.integrator = in_.get_int();
        run_.part = in_.get_int();
        step_ = in_.get_long();
        require(atoms_ > 0 && run_.part >= 0 && run_.part < 1 << 30 && step_ >= 0 &&
                    step_ < std::int64_t{1} << 62,
                "its header has an impossible number");
        skip_ints(7);  // the time, the ranks and their grid
        state_flags_ = in_.get_int();
        kinetic_flags_ = in_.get_int();
        energy_flags_ = in_.get_int();
        for (const char* method :
             {"an expanded ensemble", "essential dynamics", "ion swaps", "AWH"})
            refuse_if_used(method);
        if (version_ >= cpt::with_pull_history) pull_flags_ = in_.get_int();
        // GROMACS's modular simulator, which it takes for md-vv, saves before the first half kick.
        if (version_ >= cpt::with_simulator_tree) run_.velocities_lag = in_.get_int() != 0;
    }

    int count() {
        const int value = in_.get_int();
        require(value >= 0 && value <= in_.bytes_left() / 4, "a count does not fit its size");
        return value;
    }

    Numbers entry() {
        Numbers values(count());
        const int type = in_.get_int();
        require(type >= cpt::integers && type <= cpt::doubles, "an entry has an unknown type");
        for (double& value : values) {
            value = type == cpt::integers ? in_.get_int()
                    : type == cpt::floats ? in_.get_float()
                                          : in_.get_double();
        }
        return values;
    }

    /// They follow from the velocities.
    void skip_kinetic_energies() {
        for (int bit = 0; bit < 32; ++bit) {
            if (!has_bit(kinetic_flags_, bit)) continue;
            const bool counts_tensors_first = bit == 1 || bit == 4 || bit == 5;
            if (counts_tensors_first) skip_ints(1);
            entry();
        }
    }

    void read_energy_history() {
        const auto numbers = [&](int bit) {
            return has_bit(energy_flags_, bit) ? entry() : Numbers{};
        };
        const auto steps = [&](int bit) {
            return has_bit(energy_flags_, bit) ? in_.get_long() : 0;
        };
        numbers(0);  // how many terms there are
        const Numbers squared_deviations = numbers(1);
        const Numbers sums = numbers(2);
        const std::int64_t samples = steps(3);
        numbers(4);  // the sums of the whole run,
        steps(5);    // and its samples
        run_.steps_since_frame = steps(6);
        steps(7);
        std::vector<Numbers> dhdl_columns;
        for (int unread = has_bit(energy_flags_, 8) ? count() : 0; unread > 0; --unread)
            dhdl_columns.push_back(numbers(9));
        keep_dhdl_rows(dhdl_columns, sum_of(numbers(10)));
        numbers(11);  // the lambda at which they began

        require(sums.size() == squared_deviations.size() && samples >= 0 &&
                    samples <= run_.steps_since_frame && run_.steps_since_frame <= step_ + 1,
                "its sums of energies are inconsistent");
        for (std::size_t term = 0; term < sums.size() && samples > 0; ++term) {
            run_.since_frame.push_back(
                {samples, sums[term] / static_cast<double>(samples), squared_deviations[term]});
        }
    }

    /// Those that wait for the next frame of the energy file.
    void keep_dhdl_rows(const std::vector<Numbers>& columns, double first_time) {
        if (columns.empty() || columns[0].empty()) return;
        dhdl_rows_ = {static_cast<double>(columns.size()), first_time};
        for (std::size_t row = 0; row < columns[0].size(); ++row) {
            for (const Numbers& column : columns) {
                require(column.size() == columns[0].size(),
                        "its energy differences are incomplete");
                dhdl_rows_.push_back(column[row]);
            }
        }
    }

    void skip_pull_history() {
        constexpr std::int64_t sums_of_coordinate = 15, sums_of_group = 3;
        const auto number = [&](int bit) { return has_bit(pull_flags_, bit) ? in_.get_int() : 0; };
        const int coordinates = number(0), groups = number(1);
        const int summed_positions = number(2), summed_forces = number(3);
        if (summed_positions <= 0 && summed_forces <= 0) return;
        for (auto unread = sums_of_coordinate * coordinates + sums_of_group * groups; unread > 0;
             --unread)
            entry();
    }

    void read_outputs() {
        for (int unread = count(); unread > 0; --unread) {
            CptOutput output{in_.get_string(), in_.get_long(), in_.get_int()};
            for (std::uint8_t& byte : output.digest)
                byte = static_cast<std::uint8_t>(in_.get_int());
            run_.outputs.push_back(std::move(output));
        }
    }

    std::string tree_text() {
        skip_ints(1);  // the length, with a closing zero
        return in_.get_string();
    }

    /// Gathers a tree's numbers under their paths. All that is inside an array has the array's.
    void read_object(const std::string& path, int depth = 0, bool is_in_array = false) {
        constexpr std::size_t longest_path = 256;
        for (int unread = count(); unread > 0; --unread) {
            const std::string key = tree_text();
            require(path.size() + key.size() < longest_path, "a name is too long");
            read_value(is_in_array ? path : format("{}/{}", path, key), depth + 1, is_in_array);
        }
    }

    void read_value(const std::string& path, int depth, bool is_in_array) {
        constexpr int deepest = 32;
        require(depth < deepest, "its data are nested too deeply");
        switch (in_.get_int()) {
            case 'O':
                read_object(path, depth, is_in_array);
                break;
            case 'A':
                for (int unread = count(); unread > 0; --unread) read_value(path, depth + 1, true);
                break;
            case 'f':
                tree_[path].push_back(in_.get_float());
                break;
            case 'd':
                tree_[path].push_back(in_.get_double());
                break;
            case 's':
                tree_text();
                break;
            case 'l':
                skip_ints(2);
                break;
            case 'b':
            case 'c':
            case 'i':
            case 'u':
                skip_ints(1);
                break;
            default:
                throw Damage("a value has an unknown type");
        }
    }

    /// The modular simulator leaves the ordinary entries as they were at its start.
    void take_entries_from_tree() {
        const std::map<std::string, cpt::StateEntry> entry_of_name = {
            {"box", cpt::box},
            {"positions", cpt::positions},
            {"velocities", cpt::velocities},
            {"box velocity", cpt::box_velocity},
            {"thermostat integral", cpt::thermostat_work},
            {"conserved energy contribution", cpt::barostat_work}};
        entries_.clear();
        for (auto& [path, numbers] : tree_) {
            const auto found = entry_of_name.find(path.substr(path.rfind('/') + 1));
            if (found != entry_of_name.end()) entries_[found->second] = std::move(numbers);
        }
        const auto extend = [&](cpt::StateEntry links, const std::string& path) {
            entries_[links].insert(entries_[links].end(), tree_[path].begin(), tree_[path].end());
        };
        for (int group = 0;; ++group) {
            const std::string path = format("/NoseHooverChainsData-System/T-group #{}/xi", group);
            if (!tree_.contains(path)) break;
            extend(cpt::chain_positions, path);
            extend(cpt::chain_velocities, path + " velocities");
        }
    }

    State state() {
        // The first pull group is the origin. It has no mass, and GROMACS leaves no number for it.
        if (entries_.contains(cpt::pull_centres)) {
            Numbers& centres = entries_[cpt::pull_centres];
            std::fill_n(centres.begin(), std::min<std::size_t>(3, centres.size()), 0);
        }
        for (const auto& [bit, numbers] : entries_)
            require(std::isfinite(sum_of(numbers)), "its state is not finite");
        State found{.step = step_,
                    .box = as_rows<Box>(entries_[cpt::box]),
                    .positions = as_vectors(entries_[cpt::positions], atoms_),
                    .coupling = {.chain_velocities = entries_[cpt::chain_velocities],
                                 .bath_energy = sum_of(entries_[cpt::thermostat_work]) +
                                                sum_of(entries_[cpt::barostat_work]),
                                 .chain_positions = entries_[cpt::chain_positions]}};
        if (entries_.contains(cpt::velocities))
            found.velocities = as_vectors(entries_[cpt::velocities], atoms_);
        if (entries_.contains(cpt::box_velocity))
            found.coupling.box_velocity = as_rows<Matrix3>(entries_[cpt::box_velocity]);
        if (entries_.contains(cpt::pull_centres))
            found.forces[followed_centres_name] = entries_[cpt::pull_centres];
        if (!dhdl_rows_.empty()) found.forces[DhdlRecord::waiting_rows_name] = dhdl_rows_;
        const Box& box = found.box;
        require(std::min({box.a.x, box.b.y, box.c.z}) > 0 && box.a.y == 0 && box.a.z == 0 &&
                    box.b.z == 0,
                "its box is impossible");
        require(found.coupling.chain_positions.size() == found.coupling.chain_velocities.size(),
                "its thermostat is incomplete");
        return found;
    }

    XdrReader in_;
    const std::string& name_;
    CptRun run_;
    int version_ = 0, atoms_ = 0;
    std::int64_t step_ = 0;
    int state_flags_ = 0, kinetic_flags_ = 0, energy_flags_ = 0, pull_flags_ = 0;
    std::map<int, Numbers> entries_;
    std::map<std::string, Numbers> tree_;
    Numbers dhdl_rows_;
};

}  // namespace

Cpt decode_cpt(std::string_view bytes, const std::string& name) {
    try {
        return Decoder(bytes, name).decode();
    } catch (const XdrEnd& end) {
        throw DamagedCheckpoint(format("{} is damaged: {}", name, end.what()));
    } catch (const Damage& damage) {
        throw DamagedCheckpoint(format("{} is damaged: {}", name, damage.what()));
    }
}

Cpt read_cpt(const std::filesystem::path& path) {
    if (!std::filesystem::is_regular_file(path))
        throw InputError(format("{} is not a file", path.string()));
    return decode_cpt(File(path, File::Mode::read).read_all(), path.string());
}

}  // namespace tessera::output
