#include "domain/halo_choice.h"

#include <numeric>

#include "gpu/growth.h"
#include "mpi/every_rank.h"

namespace tessera::domain {
namespace {

using gpu::Phase;

/// Covers the rounding of shifted positions.
constexpr double radius_margin = 1e-3;

constexpr int extent_work_items = 4096;

}  // namespace

HaloChoice::HaloChoice(const Domain& domain, const BondedReach& links, int link_slots)
    : domain_(domain),
      link_slots_(link_slots),
      has_links_(!links.empty()),
      program_(domain.device.compile("domain/halo_choice.cl", {})),
      halo_(std::make_shared<RankHalo>(domain)),
      post_(domain.device, *domain.transport),
      link_starts_(domain.device, links.offsets.starts),
      link_offsets_(domain.device, links.offsets.values),
      extra_links_(domain.device, links.between_molecules),
      extent_(domain.device, 6),
      counts_(domain.device, domain.ranks.size()),
      requests_(domain.device, 1 + link_slots) {}

void HaloChoice::add_drop(gpu::Plan& plan) const {
    const LocalAtoms& atoms = domain_.atoms;
    domain_.launch(plan, Phase::sort, program_->kernel("drop_halo"),
                   atoms.slots - atoms.owned_slots,
                   {{"first_slot", atoms.owned_slots}, {"slots", atoms.slots}});
}

std::vector<Extent> HaloChoice::gather_extents() const {
    extent_.write(std::vector<int>(6, -PADDING_POSITION * EXTENT_SCALE));
    gpu::Plan plan;
    domain_.launch(plan, Phase::sort, program_->kernel("measure_extent"), extent_work_items,
                   {{"slots", domain_.atoms.owned_slots}, {"extent", extent_}});
    domain_.device.run(plan);
    const std::vector<int> greatest = extent_.read();
    Extent own;
    for (int axis = 0; axis < 3; ++axis) {
        own.upper[axis] = greatest[axis] / double{EXTENT_SCALE};
        own.lower[axis] = -greatest[3 + axis] / double{EXTENT_SCALE};
    }
    return mpi::from_every_rank(domain_.ranks, own);
}

void HaloChoice::add_select(gpu::Plan& plan, bool fill) const {
    domain_.launch(plan, Phase::sort, program_->kernel("select_exports"), domain_.atoms.owned_slots,
                   {{"slots", domain_.atoms.owned_slots},
                    {"zones", zones_},
                    {"zone_count", zone_count_},
                    {"periodic_axes", periodic_axes_},
                    {"radius", radius_},
                    {"fill", int{fill}},
                    {"cursors", counts_},
                    {"exports", halo_->exports}});
}

int HaloChoice::count_near_atoms(const Decomposition& decomposition, double radius) {
    radius_ = static_cast<float>(radius + radius_margin);
    periodic_axes_ = decomposition.periodic_axes();
    const std::vector<Zone> zones = export_zones(decomposition, gather_extents(),
                                                 domain_.ranks.rank(), domain_.read_box(), radius_);
    zone_count_ = size_of(zones);
    gpu::make_room(domain_.device, zones_, zones.size());
    zones_.write(zones);

    gpu::Plan plan;
    plan.clear(Phase::sort, counts_.all());
    add_select(plan, false);
    domain_.device.run(plan);
    const std::vector<int> counts = counts_.read();
    halo_->outgoing = mpi::parcels_of(counts);
    halo_->incoming = mpi::parcels_of(domain_.ranks.all_to_all(counts));
    counts_.write(mpi::starts_of(counts));
    return mpi::items_in(halo_->incoming);
}

void HaloChoice::add_import_near_atoms(gpu::Plan& plan) {
    domain_.headroom->make_room(halo_->exports, mpi::items_in(halo_->outgoing));
    add_select(plan, true);
    add_send_records(plan, halo_->outgoing, halo_->incoming, 0, domain_.atoms.owned_slots);
}

void HaloChoice::add_send_records(gpu::Plan& plan, const mpi::Parcels& outgoing,
                                  const mpi::Parcels& incoming, int first_export, int first_slot) {
    post_.address(outgoing, incoming, sizeof(AtomRecord));
    domain_.launch(plan, Phase::sort, program_->kernel("pack_records"), mpi::items_in(outgoing),
                   {{"exports", halo_->exports},
                    {"first", first_export},
                    {"count", mpi::items_in(outgoing)},
                    {"outbox", post_.outbox()}});
    post_.add_exchange(plan);
    domain_.launch(
        plan, Phase::sort, program_->kernel("unpack_records"), mpi::items_in(incoming),
        {{"inbox", post_.inbox()}, {"count", mpi::items_in(incoming)}, {"first_slot", first_slot}});
}

void HaloChoice::add_adopt(gpu::Plan& plan, const gpu::Buffer<int>& destinations) const {
    const int count = mpi::items_in(halo_->incoming);
    if (count > 0)
        plan.copy(Phase::sort, destinations.range(0, count), halo_->import_slots.range(0, count));
    add_register(plan, 0, count);
}

void HaloChoice::add_register(gpu::Plan& plan, int first_import, int count) const {
    domain_.launch(
        plan, Phase::sort, program_->kernel("register_halo"), count,
        {{"import_slots", halo_->import_slots}, {"first", first_import}, {"count", count}});
}

int HaloChoice::count_linked_atoms() {
    if (!has_links_) return 0;
    gpu::Plan plan;
    plan.clear(Phase::sort, requests_.range(0, 1));
    domain_.launch(plan, Phase::sort, program_->kernel("request_links"), domain_.atoms.owned_slots,
                   {{"slots", domain_.atoms.owned_slots},
                    {"link_starts", link_starts_},
                    {"link_offsets", link_offsets_},
                    {"extra_links", extra_links_},
                    {"extra_count", size_of(extra_links_)},
                    {"requests", requests_},
                    {"capacity", link_slots_}});
    domain_.device.run(plan);
    return requested_ = requests_.read_one();
}

std::vector<Export> HaloChoice::answer_requests(std::vector<int>& counts) {
    const std::vector<int> own = requests_.read(1, requested_);
    std::vector<int> atoms, askers;
    const auto requests = domain_.ranks.all_gather(std::as_bytes(std::span(own)));
    for (int rank = 0; rank < size_of(requests); ++rank) {
        const std::vector<int> asked = mpi::values_in<int>(requests[rank]);
        atoms.insert(atoms.end(), asked.begin(), asked.end());
        askers.resize(atoms.size(), rank);
    }
    gpu::make_room(domain_.device, all_requests_, atoms.size());
    all_requests_.write(atoms);
    gpu::Plan plan;
    domain_.launch(plan, Phase::sort, program_->kernel("answer_requests"), atoms.size(),
                   {{"count", size_of(atoms)}, {"requests", all_requests_}});
    domain_.device.run(plan);

    std::vector<Export> exports;
    const std::vector<int> slots = all_requests_.read(0, atoms.size());
    for (int request = 0; request < size_of(slots); ++request) {
        if (slots[request] == NO_SLOT) continue;
        exports.push_back({slots[request]});
        ++counts[askers[request]];
    }
    return exports;
}

void HaloChoice::import_linked_atoms() {
    if (!has_links_) return;
    std::vector<int> counts(domain_.ranks.size());
    const std::vector<Export> exports = answer_requests(counts);
    const mpi::Parcels outgoing = mpi::parcels_of(counts),
                       incoming = mpi::parcels_of(domain_.ranks.all_to_all(counts));
    const int first_export = mpi::items_in(halo_->outgoing),
              first_import = mpi::items_in(halo_->incoming);
    const int first_slot = domain_.atoms.slots - link_slots_;
    halo_->outgoing.insert(halo_->outgoing.end(), outgoing.begin(), outgoing.end());
    halo_->incoming.insert(halo_->incoming.end(), incoming.begin(), incoming.end());

    gpu::Plan plan;
    const gpu::Buffer<Export> near_exports = halo_->exports;
    domain_.headroom->make_room(halo_->exports, mpi::items_in(halo_->outgoing));
    if (halo_->exports.memory() != near_exports.memory() && first_export > 0) {
        plan.copy(Phase::sort, near_exports.range(0, first_export),
                  halo_->exports.range(0, first_export));
    }
    halo_->exports.write(exports, first_export);
    std::vector<int> slots(mpi::items_in(incoming));
    std::iota(slots.begin(), slots.end(), first_slot);
    halo_->import_slots.write(slots, first_import);

    add_send_records(plan, outgoing, incoming, first_export, first_slot);
    add_register(plan, first_import, size_of(slots));
    domain_.device.run(plan);
}

}  // namespace tessera::domain
