#include "deck/topology.h"

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

class TopologyReader {
public:
    TopologyReader(const TopologyOptions& options, Problems& problems)
        : options_(options),
          problems_(problems),
          earlier_errors_(problems.error_count()),
          force_field_(options.has_state_b) {}

    void read_line(std::string_view line, Place place, const MacroValues& macros) {
        follows_leap_ = macros.contains(LeapOrder::macro);
        try {
            if (line.starts_with('[')) {
                open_directive(line);
                return note_on_directive(line, place, macros);
            }
            if (directive_) read_record(Record(line, place, problems_), line);
        } catch (const BadLine& bad) {
            if (bad.is_lookup && !failed_lookups_.insert(bad.message).second) return;
            // Without any force field, every type is unknown; the cause is already reported.
            if (bad.is_lookup && !force_field_.has_defaults() && has_errors()) return;
            problems_.error(place, "{}", bad.message);
            if (!directive_ || directive_->section == Section::molecules) has_all_atoms_ = false;
        }
    }

    Topology finish(Place start, bool is_complete) {
        Topology topology{.has_all_atoms = has_all_atoms_ && is_complete && atom_count_ > 0};
        if (has_all_atoms_ && is_complete && atom_count_ == 0) {
            problems_.error(start, "the topology has no atoms; [ molecules ] must list some");
        }
        std::vector<Molecule> used;
        for (const int index : used_) {
            for (const auto& [feature, place] : molecules_[index].unsupported) {
                problems_.error(place, "Tessera does not support {}", feature);
            }
            used.push_back(std::move(molecules_[index]));
        }
        if (!has_errors()) find_wall_types();
        if (!has_errors() && topology.has_all_atoms) {
            assemble(std::move(used), force_field_, options_.mass_repartition_factor, system_,
                     problems_);
        }
        topology.system = std::move(system_);
        topology.pair_charge_factor = force_field_.pair_charge_factor();
        return topology;
    }

private:
    enum class Stage { force_field, molecules, system, intermolecular };

    bool has_errors() const { return problems_.error_count() > earlier_errors_; }

    void find_wall_types() {
        for (const std::string_view name : options_.wall_types) {
            if (force_field_.has_type(name)) {
                system_.wall_types.push_back(force_field_.type_named(name));
            } else {
                problems_.error(options_.wall_types_place,
                                "wall-atomtype: the topology has no atom type '{}'", name);
            }
        }
    }

    /// The lines under a refused directive are skipped.
    void open_directive(std::string_view line) {
        directive_ = nullptr;
        const std::string_view name = trimmed(line.substr(1, line.find(']') - 1));
        const Directive* directive = find_directive(name);
        if (!directive) {
            Words names;
            for (const Directive& known : directives()) names.push_back(known.name);
            throw BadLine{format("unknown directive [ {} ]{}", name, suggestion(name, names))};
        }
        static constexpr Directive switched_off = {"distance_restraints", Section::skipped};
        if (directive->name == switched_off.name && !options_.reads_distance_restraints)
            directive = &switched_off;
        if (const char* needed = advance_to(*directive)) {
            throw BadLine{format("[ {} ] must come {}", directive->name, needed)};
        }
        directive_ = directive;
    }

    void note_on_directive(std::string_view line, Place place, const MacroValues& macros) const {
        const std::size_t end = std::min(line.find(']'), line.size() - 1);
        const Record rest(line.substr(end + 1), place, problems_);
        rest.ignore_from(0);
        if (directive_->section == Section::skipped && directive_->name.ends_with("restraints")) {
            rest.note_once(format("[ {} ] is ignored, as in GROMACS while their option is off",
                                  directive_->name));
        }
        if (directive_->section == Section::defaults && macros.contains("_FF_GROMOS96")) {
            rest.note_once(
                "GROMOS was fitted with a twin-range cut-off; with a single one, properties such "
                "as the density may be off");
        }
    }

    /// For a directive that is out of order, returns where it belongs.
    const char* advance_to(const Directive& directive) {
        if (directive.is_force_field()) {
            return stage_ == Stage::force_field ? nullptr : "before the first [ moleculetype ]";
        }
        switch (directive.section) {
            case Section::skipped:
                return nullptr;
            case Section::molecule_type:
                if (!used_.empty()) return "before [ molecules ]";
                stage_ = Stage::molecules;
                has_molecule_ = false;
                return nullptr;
            case Section::system:
            case Section::molecules:
                if (stage_ == Stage::intermolecular)
                    return "before [ intermolecular_interactions ]";
                stage_ = Stage::system;
                return nullptr;
            case Section::intermolecular:
                if (stage_ < Stage::system) return "after [ molecules ]";
                stage_ = Stage::intermolecular;
                return nullptr;
            default:
                if (stage_ == Stage::intermolecular) return nullptr;
                return stage_ == Stage::molecules && has_molecule_ ? nullptr
                                                                   : "within a [ moleculetype ]";
        }
    }

    void read_record(const Record& record, std::string_view line) {
        LeapOrder* const order = follows_leap_ ? &leap_order_ : nullptr;
        if (directive_->is_force_field()) {
            force_field_.read(*directive_, record);
            if (!force_field_.has_defaults() && !std::exchange(missed_defaults_, true)) {
                throw BadLine{format("[ defaults ] must come before [ {} ]", directive_->name)};
            }
            return;
        }
        switch (directive_->section) {
            case Section::skipped:
                return;
            case Section::molecule_type:
                return start_molecule(record);
            case Section::molecules:
                return add_block(record);
            case Section::intermolecular:
                throw BadLine{"expected a directive such as [ bonds ]"};
            case Section::system:
                if (system_.title.empty()) system_.title = line;
                return;
            default:
                if (stage_ != Stage::intermolecular) {
                    return MoleculeReader{force_field_, options_.constrained_bonds, order,
                                          molecules_.back()}
                        .read(*directive_, record);
                }
                if (has_all_atoms_)
                    read_intermolecular(*directive_, record, force_field_, order, system_);
        }
    }

    void start_molecule(const Record& record) {
        Molecule& molecule = molecules_.emplace_back();
        molecule.type.name = record.word(0);
        molecule.place = record.place();
        has_molecule_ = true;
        index_in_system_.push_back(-1);
        if (!by_name_.emplace(molecule.type.name, size_of(molecules_) - 1).second) {
            throw BadLine{format("the molecule type {} is already defined", molecule.type.name)};
        }
        by_lower_case_name_[lower_case(molecule.type.name)].push_back(size_of(molecules_) - 1);
        record.require(2, "the molecule's name and nrexcl");
        molecule.exclusion_depth = record.whole_number(1);
        record.ignore_from(2);
        if (molecule.exclusion_depth < 0) throw BadLine{"nrexcl cannot be negative"};
    }

    /// Case matters only where it tells two molecules apart.
    int molecule_named(std::string_view name) const {
        if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
        const auto alike = by_lower_case_name_.find(lower_case(name));
        if (alike != by_lower_case_name_.end() && alike->second.size() == 1)
            return alike->second[0];
        Words names;
        for (const Molecule& molecule : molecules_) names.push_back(molecule.type.name);
        throw BadLine{format("unknown molecule type '{}'{}", name, suggestion(name, names))};
    }

    void add_block(const Record& record) {
        record.require(2, "a molecule's name and its count");
        const int index = molecule_named(record.word(0));
        const MoleculeType& type = molecules_[index].type;
        const std::int64_t count = to_whole_number(record.word(1)).value_or(-1);
        record.ignore_from(2);
        if (count < 0) throw BadLine{format("'{}' is not a count of molecules", record.word(1))};
        if (count == 0) return;
        if (type.atoms.empty())
            throw BadLine{format("the molecule type {} has no atoms", type.name)};
        if (count > (limits::atoms - atom_count_) / size_of(type.atoms)) {
            throw BadLine{format("the system passes the limit of {} atoms", limits::atoms)};
        }
        atom_count_ += static_cast<int>(count) * size_of(type.atoms);
        if (index_in_system_[index] < 0) {
            index_in_system_[index] = size_of(used_);
            used_.push_back(index);
            system_.molecule_types.push_back({type.name, type.atoms});
        }
        if (system_.blocks.empty() || system_.blocks.back().type != index_in_system_[index]) {
            system_.blocks.push_back({index_in_system_[index], 0});
        }
        system_.blocks.back().count += static_cast<int>(count);
    }

    const TopologyOptions& options_;
    Problems& problems_;
    long earlier_errors_;
    const Directive* directive_ = nullptr;  // text before the first one is a banner
    Stage stage_ = Stage::force_field;
    bool has_molecule_ = false;  // the latest [ moleculetype ] has its line
    bool missed_defaults_ = false;
    bool has_all_atoms_ = true;
    std::set<std::string> failed_lookups_;

    ForceField force_field_;
    LeapOrder leap_order_;
    bool follows_leap_ = false;  // at the current line
    std::vector<Molecule> molecules_;
    NameMap<int> by_name_;
    NameMap<std::vector<int>> by_lower_case_name_;
    std::vector<int> index_in_system_;  // by molecule type; -1 if unused
    std::vector<int> used_;             // the inverse of index_in_system_
    System system_;
    int atom_count_ = 0;
};

}  // namespace

Topology read_topology(const TextFile& file, const TopologyOptions& options, Problems& problems) {
    TopologyReader reader(options, problems);
    const bool is_complete =
        preprocess(file, options.preprocessor, problems,
                   [&](std::string_view line, Place place, const MacroValues& macros) {
                       reader.read_line(line, place, macros);
                   });
    return reader.finish(file.start, is_complete);
}

}  // namespace tessera::deck
