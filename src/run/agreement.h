#pragma once

#include <functional>
#include <string>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "mpi/communicator.h"
#include "output/checkpoint.h"

// Each rank reads its input for itself. Ranks that read different things would merge them into one
// wrong run, or wait for each other for ever, so they compare notes first. Every rank makes every
// call, and all throw the same InputError.
namespace tessera::run {

/// Texts or checksums, by name.
using Facts = output::Fingerprint;

std::string pack(const Facts& facts);
Facts unpack(const std::string& packed);

/// Throws unless every rank has the first one's facts. The message opens with `complaint`, and
/// lists what differs.
void require_agreement(const mpi::Communicator& ranks, const std::string& complaint,
                       const Facts& facts);

/// If `action` throws InputError on any rank, all do, and the message names that rank.
void on_every_rank(const mpi::Communicator& ranks, const std::function<void()>& action);

Facts facts_of(const System& system, const Settings& settings, const State& state);
Facts facts_of(const output::Checkpoint& checkpoint);

}  // namespace tessera::run
