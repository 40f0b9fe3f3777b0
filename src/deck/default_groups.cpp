#include <algorithm>

#include "deck/groups.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

// Enough for the stock force fields on a machine without GROMACS's data.
constexpr std::string_view amino_acids =
    "ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val "
    "hid hie hip cyx cyn";
constexpr std::string_view other_protein_residues =
    "ace nme nac nh2 aib orn dab hyp ash glh lyn cym argn asph gluh lysh lysn cysh cys1 cys2 "
    "hisa hisb hisd hise hish his1 hsd hse hsp aspp glup lsn ct3";
constexpr std::string_view waters = "sol wat hoh ohh tip t3p t4p t5p t3h";
constexpr std::string_view ions = "k na ca mg cl zn cu1 cu li na+ rb cs f cl- br i oh cal ib+";

bool is_among(std::string_view name, std::string_view list) {
    return std::ranges::count(split(list), name) > 0;
}

void add_protein_groups(const std::string& atom, std::vector<std::string>& groups) {
    const std::string name(std::ranges::find_if_not(atom, is_digit), atom.end());  // 1H is an H
    const bool is_hydrogen = name.starts_with('h');
    const bool in_backbone = is_among(name, "n ca c");
    const bool in_main_chain = in_backbone || is_among(name, "o o1 o2 oc1 oc2 ot oxt");
    const bool in_side_chain = !in_main_chain && !is_among(name, "h1 h2 h3 h hn");
    const bool is_dummy_mass =
        is_among(name, "mn1 mn2 mcb1 mcb2 mcg1 mcg2 mcd1 mcd2 mce1 mce2 mnz1 mnz2");
    if (!is_hydrogen) groups.emplace_back("Protein-H");
    if (name == "ca") groups.emplace_back("C-alpha");
    if (in_backbone) groups.emplace_back("Backbone");
    if (in_main_chain) groups.emplace_back("MainChain");
    if (in_main_chain || name == "cb") groups.emplace_back("MainChain+Cb");
    groups.emplace_back(in_side_chain ? "SideChain" : "MainChain+H");
    if (in_side_chain && !is_hydrogen) groups.emplace_back("SideChain-H");
    if (!is_dummy_mass) groups.emplace_back("Prot-Masses");
}

}  // namespace

DefaultGroups::DefaultGroups(const System& system,
                             const std::vector<std::filesystem::path>& folders)
    : system_(system) {
    const auto classify = [&](std::string_view names, const char* kind,
                              std::initializer_list<std::string_view> forms = {"{}"}) {
        for (const std::string_view name : split(names)) {
            for (const std::string_view form : forms) {
                residue_classes_[format(fmt::runtime(form), name)] = kind;
            }
        }
    };
    classify(amino_acids, "Protein", {"{}", "n{}", "c{}"});
    classify(other_protein_residues, "Protein");
    classify("da dc dg dt", "DNA", {"{}", "{}5", "{}3", "{}n"});
    classify("ra rc rg ru", "RNA", {"{}", "{}5", "{}3", "{}n"});
    classify("a c g u", "RNA");
    classify(waters, "Water");
    classify(ions, "Ion");
    for (const std::filesystem::path& folder : folders) {
        Problems unreadable;
        const std::optional<TextFile> file = read_text(folder / "residuetypes.dat", unreadable);
        if (!file) continue;
        residue_classes_.clear();
        for (Lines lines(*file); const auto line = lines.next();) {
            const Words words = split(*line);
            if (words.size() == 2) residue_classes_[lower_case(words[0])] = words[1];
        }
        break;
    }
}

std::vector<std::string> DefaultGroups::groups_of(const Atom& atom) const {
    const auto found = residue_classes_.find(lower_case(atom.residue_name));
    const std::string kind = found == residue_classes_.end() ? "Other" : found->second;
    std::vector<std::string> groups{"System", kind};
    if (kind == "Protein") {
        add_protein_groups(lower_case(atom.name), groups);
    } else {
        groups.emplace_back("non-Protein");
    }
    groups.emplace_back(kind == "Water" ? "SOL" : "non-Water");
    if (kind == "Water" || kind == "Ion") groups.emplace_back("Water_and_ions");
    if (!is_among(kind, "Protein DNA RNA Water")) groups.push_back(atom.residue_name);
    return groups;
}

std::string DefaultGroups::spelling_of(std::string_view name) const {
    const std::string key = lower_case(name);
    for (const MoleculeBlock& block : system_.blocks) {
        if (block.count == 0) continue;
        for (const Atom& atom : system_.molecule_types[block.type].atoms) {
            for (const std::string& group : groups_of(atom)) {
                if (lower_case(group) == key) return group;
            }
        }
    }
    return {};
}

std::vector<int> DefaultGroups::atoms_of(std::string_view name) const {
    const std::string key = spelling_of(name);
    std::vector<std::vector<int>> members;
    for (const MoleculeType& type : system_.molecule_types) {
        std::vector<int>& chosen = members.emplace_back();
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            if (key == "System" || std::ranges::count(groups_of(type.atoms[atom]), key) > 0) {
                chosen.push_back(atom);
            }
        }
    }
    std::vector<int> atoms;
    system_.for_each_molecule([&](const MoleculeType& type, int first) {
        for (const int atom : members[&type - system_.molecule_types.data()]) {
            atoms.push_back(first + atom);
        }
    });
    return atoms;
}

std::vector<std::string> DefaultGroups::names() const {
    std::set<std::string> names;
    for (const MoleculeType& type : system_.molecule_types) {
        for (const Atom& atom : type.atoms) {
            for (const std::string& group : groups_of(atom)) names.insert(group);
        }
    }
    return {names.begin(), names.end()};
}

}  // namespace tessera::deck
