#pragma once

#include <array>
#include <bit>
#include <span>
#include <string>

#include "model/system.h"
#include "output/file.h"
#include "support/format.h"

namespace tessera::output {

inline constexpr std::string_view digest_label = "crc32 ";

/// A checksum of integers, texts and reals. Reals are rounded to float, so that a build that rounds
/// a derived parameter differently still agrees.
class Digest {
public:
    template <class... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }

    std::string text() const {
        return format("{}{:08x}", digest_label,
                      checksum({pending_.data(), pending_size_}, so_far_));
    }

private:
    void add_one(std::int32_t value) {
        if (pending_size_ == pending_.size()) {
            so_far_ = checksum({pending_.data(), pending_size_}, so_far_);
            pending_size_ = 0;
        }
        char* const bytes = &pending_[pending_size_];
        pending_size_ += sizeof(value);
        for (int byte = 0; byte < 4; ++byte) bytes[byte] = static_cast<char>(value >> 8 * byte);
    }
    void add_one(double value) {
        add_one(std::bit_cast<std::int32_t>(static_cast<float>(value) + 0.0F));
    }
    void add_one(const Vec3& vector) { add(vector.x, vector.y, vector.z); }
    void add_one(const LennardJones& pair) { add(pair.c6, pair.c12); }
    void add_one(const Cmap& cmap) { add(cmap.energies); }
    void add_one(const BondedTable& table) {
        add(table.atoms, table.number, table.spacing, table.energies, table.slopes);
    }
    void add_one(const Constraint& constraint) { add(constraint.atoms, constraint.length); }
    void add_one(const Settle& settle) { add(settle.oxygen, settle.oh_length, settle.hh_length); }
    void add_one(const VirtualSite& site) { add(site.site, site.parents, site.parameters); }

    void add_one(const Term& term) {
        const TermShape shape = shape_of(term.kind);
        add(shape.energy, std::span(term.atoms).first(shape.atoms),
            std::span(term.parameters).first(shape.parameters));
    }

    template <std::ranges::range Range>
    void add_one(const Range& range) {
        add_one(static_cast<std::int32_t>(range.size()));
        for (const auto& element : range) add_one(element);
    }

    std::uint32_t so_far_ = 0;
    std::array<char, 16384> pending_{};  // bytes that so_far_ does not cover yet
    std::size_t pending_size_ = 0;
};

template <class... Values>
std::string digest_of(const Values&... values) {
    Digest digest;
    digest.add(values...);
    return digest.text();
}

inline bool is_digest(const std::string& value) {
    return value.starts_with(digest_label);
}

}  // namespace tessera::output
