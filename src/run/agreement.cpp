#include "run/agreement.h"

#include <span>
#include <sstream>
#include <vector>

#include "mpi/every_rank.h"
#include "output/digest.h"
#include "output/settings_list.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::run {
namespace {

constexpr int most_differences = 8;

Facts facts_of_root(const mpi::Communicator& ranks, const Facts& own) {
    return unpack(mpi::texts_of_every_rank(ranks, ranks.is_root() ? pack(own) : "").front());
}

/// A line for each fact on which this rank contradicts the first.
std::string contradictions(Facts first, Facts own, int rank) {
    for (const auto& [name, value] : first) own.try_emplace(name, "none");
    std::string lines;
    int count = 0;
    for (const auto& [name, value] : own) {
        const std::string& expected = first.try_emplace(name, "none").first->second;
        if (value == expected) continue;
        if (++count > most_differences) return lines + "\n  and more";
        lines +=
            output::is_digest(value) && output::is_digest(expected)
                ? format("\n  {}: not the same", name)
                : format("\n  {}: '{}' on rank 0, '{}' on rank {}", name, expected, value, rank);
    }
    return lines;
}

void throw_the_first(const std::vector<std::string>& refusals) {
    for (const std::string& refusal : refusals) {
        if (!refusal.empty()) throw InputError(refusal);
    }
}

/// Unlike output::Digest, it needs no copy of its input.
std::string digest_of_bits(const std::vector<Vec3>& vectors) {
    const std::string_view bytes(reinterpret_cast<const char*>(vectors.data()),
                                 std::span(vectors).size_bytes());
    return format("{}{:08x}", output::digest_label, checksum(bytes));
}

void add_state(Facts& facts, const State& state) {
    facts["the step"] = std::to_string(state.step);
    facts["the box"] = digest_of_bits({state.box.a, state.box.b, state.box.c});
    facts["the coordinates"] = digest_of_bits(state.positions);
    facts["the velocities"] = digest_of_bits(state.velocities);
}

}  // namespace

std::string pack(const Facts& facts) {
    std::string packed;
    for (const auto& [name, value] : facts) packed += name + '\0' + value + '\0';
    return packed;
}

Facts unpack(const std::string& packed) {
    std::istringstream fields(packed);
    Facts facts;
    for (std::string name; std::getline(fields, name, '\0');)
        std::getline(fields, facts[name], '\0');
    return facts;
}

void require_agreement(const mpi::Communicator& ranks, const std::string& complaint,
                       const Facts& facts) {
    std::string refusal = contradictions(facts_of_root(ranks, facts), facts, ranks.rank());
    if (!refusal.empty()) {
        refusal = format("{}. Rank {}, on {}, differs from rank 0 in{}", complaint, ranks.rank(),
                         host_name(), refusal);
    }
    throw_the_first(mpi::texts_of_every_rank(ranks, refusal));
}

void on_every_rank(const mpi::Communicator& ranks, const std::function<void()>& action) {
    std::string refusal;
    try {
        action();
    } catch (const InputError& error) {
        refusal = error.what();
    }
    if (ranks.any(refusal.empty()) && !refusal.empty()) {
        refusal = format("the ranks do not all see the same files. On rank {}, on {}: {}",
                         ranks.rank(), host_name(), refusal);
    }
    throw_the_first(mpi::texts_of_every_rank(ranks, refusal));
}

Facts facts_of(const System& system, const Settings& settings, const State& state) {
    Facts facts = output::fingerprint_of(system);
    for (const output::ListedSetting& setting : output::list_settings(settings))
        facts[setting.name] = setting.value;
    add_state(facts, state);

    // What a checkpoint's fingerprint leaves out.
    output::Digest site_kinds;
    for (const MoleculeType& type : system.molecule_types) {
        for (const VirtualSite& site : type.sites) site_kinds.add(static_cast<int>(site.kind));
    }
    facts["the kinds of virtual sites"] = site_kinds.text();
    facts["the box of the restraints"] = output::digest_of(system.restraint_box);
    return facts;
}

Facts facts_of(const output::Checkpoint& checkpoint) {
    Facts facts = checkpoint.fingerprint;
    const State& state = checkpoint.state;
    add_state(facts, state);
    facts["the seed"] = std::to_string(state.seed);
    facts["the state of coupling"] =
        output::digest_of(state.coupling.chain_velocities, state.coupling.box_velocity);
    if (checkpoint.anchor)
        facts["the step to replay from"] = std::to_string(checkpoint.anchor->step);
    return facts;
}

}  // namespace tessera::run
