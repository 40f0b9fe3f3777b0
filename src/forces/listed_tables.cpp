#include "forces/listed_tables.h"

#include <algorithm>
#include <map>

#include "support/errors.h"

namespace tessera::forces {
namespace {

/// A TermLayout counts rows in a byte, and the kernel unrolls the series.
constexpr int highest_multiplicity = 100;

class TableBuilder {
public:
    explicit TableBuilder(FusedTermTables& tables) : tables_(tables) {}

    /// `copies` is zero for an intermolecular fused term.
    void add(const FusedTerm& fused, int row, int copies) {
        FusedTermTemplate record{.layout = layout_of(fused)};
        const auto offset = [&](int k) {
            return k < fused.atom_count ? fused.atoms[k] - fused.owner() : 0;
        };
        record.offsets = {offset(0), offset(1), offset(2), offset(3)};
        record.fifth_offset = offset(4);

        // The longest chains come first: they take the longest.
        Draft& draft =
            drafts_[{-fused.atom_count, record.layout.kind, lone_attached(record.layout)}];
        std::vector<FusedTermTemplate>& owned = draft.by_row[row];
        owned.push_back(record);
        draft.list.in_system += std::max(copies, 1);
        if (copies == 0) {
            ++draft.list.intermolecular;
        } else {
            draft.list.most_per_atom = std::max(draft.list.most_per_atom, std::ssize(owned));
        }
    }

    void finish() {
        std::vector<FusedTermTemplate>& records = tables_.templates.values;
        for (const auto& [shape, draft] : drafts_) {
            tables_.lists.push_back(draft.list);
            for (int row = 0; row < tables_.rows_per_list; ++row) {
                if (const auto owned = draft.by_row.find(row); owned != draft.by_row.end()) {
                    records.insert(records.end(), owned->second.begin(), owned->second.end());
                }
                tables_.templates.end_row();
            }
        }
    }

private:
    struct Draft {
        FusedTermTables::List list;
        std::map<int, std::vector<FusedTermTemplate>> by_row;
    };

    static int lone_attached(TermLayout layout) { return layout.atoms == 2 ? layout.attached : 0; }

    TermLayout layout_of(const FusedTerm& fused) {
        std::vector<float> values;
        const auto append = [&](const PreparedTerm* term) {
            if (!term) return false;
            values.insert(values.end(), term->coefficients.begin(), term->coefficients.end());
            values.resize(round_up<std::size_t>(values.size(), 4));
            return true;
        };
        TermLayout layout{.atoms = static_cast<uchar>(fused.atom_count),
                          .kind = static_cast<uchar>(TermKind::connection)};
        if (append(fused.main)) {
            const int count = size_of(fused.main->coefficients);
            if (count > 2 * highest_multiplicity + 1) {
                throw InputError("a dihedral's multiplicity above 100 is not supported on devices");
            }
            layout.kind = static_cast<uchar>(fused.main->kind);
            layout.main_rows = static_cast<uchar>(values.size() / 4);
            tables_.is_main_kind[layout.kind] = 1;
            tables_.most_coefficients = std::max(tables_.most_coefficients, count);
        }
        if (append(fused.angle)) layout.attached |= ATTACHED_ANGLE;
        if (append(fused.bond)) layout.attached |= ATTACHED_BOND;
        if (append(fused.pair)) layout.attached |= ATTACHED_PAIR;
        tables_.attached |= layout.attached;
        tables_.most_atoms = std::max(tables_.most_atoms, fused.atom_count);
        layout.first_row = first_row_of(values);
        return layout;
    }

    /// FusedTerms with equal coefficients share them, which keeps the table in cache.
    int first_row_of(const std::vector<float>& values) {
        std::vector<float4>& rows = tables_.coefficient_rows;
        const auto [known, is_new] = first_rows_.try_emplace(values, size_of(rows));
        for (std::size_t k = 0; is_new && k < values.size(); k += 4) {
            rows.push_back({values[k], values[k + 1], values[k + 2], values[k + 3]});
        }
        return known->second;
    }

    FusedTermTables& tables_;
    std::map<std::array<int, 3>, Draft> drafts_;
    std::map<std::vector<float>, int> first_rows_;
};

}  // namespace

FusedTermTables::FusedTermTables(const System& system, const Settings& settings)
    : attached_kinds(choose_attached_kinds(system)) {
    TableBuilder builder(*this);
    const std::vector<int> first_rows = domain::first_template_atoms(system);
    std::vector<int> copies(system.molecule_types.size());
    for (const MoleculeBlock& block : system.blocks) copies[block.type] += block.count;
    for (int type = 0; type < size_of(copies); ++type) {
        if (copies[type] == 0) continue;
        const auto terms = prepare_chain_terms(system.molecule_types[type].terms, system, settings);
        for (const FusedTerm& fused : fuse_terms(terms, attached_kinds)) {
            builder.add(fused, first_rows[type] + fused.owner(), copies[type]);
        }
    }

    const auto terms = prepare_chain_terms(system.intermolecular_terms, system, settings);
    std::vector<FusedTerm> intermolecular = fuse_terms(terms, attached_kinds);
    std::ranges::stable_sort(intermolecular, {}, &FusedTerm::owner);
    for (const FusedTerm& fused : intermolecular) {
        if (extra_owners.empty() || extra_owners.back() != fused.owner()) {
            extra_owners.push_back(fused.owner());
        }
        builder.add(fused, first_rows.back() + size_of(extra_owners) - 1, 0);
    }
    rows_per_list = first_rows.back() + size_of(extra_owners);
    builder.finish();
}

}  // namespace tessera::forces
