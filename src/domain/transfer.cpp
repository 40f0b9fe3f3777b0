#include "domain/transfer.h"

#include <algorithm>
#include <cstring>

#include "domain/templates.h"
#include "model/driving.h"

namespace tessera::domain {
namespace {

/// Distant atoms are wrapped before they are rounded to float. Near ones are left to the device, so
/// that a state that came from a device returns to it bit for bit.
Vec3 near_box(const Box& box, Vec3 position) {
    // Most atoms are within the brick, and need no division to tell.
    if (position.x >= 0 && position.x <= box.a.x && position.y >= 0 && position.y <= box.b.y &&
        position.z >= 0 && position.z <= box.c.z)
        return position;
    const Vec3 fraction = box.fractional(position);
    const bool is_near = std::abs(fraction.x - 0.5) < 2 && std::abs(fraction.y - 0.5) < 2 &&
                         std::abs(fraction.z - 0.5) < 2;
    return is_near ? position : box.wrapped(position);
}

std::vector<AtomInfo> owned_atom_info(const Domain& domain) {
    return domain.atoms.atom_info.read(0, domain.atoms.owned_slots);
}

}  // namespace

std::vector<AtomRecord> make_records(const System& system, const State& state) {
    const std::vector<int> first_templates = first_template_atoms(system);
    std::vector<AtomRecord> records;
    records.reserve(state.positions.size());
    system.for_each_molecule([&](const MoleculeType& type, int index) {
        int template_atom = first_templates[&type - system.molecule_types.data()];
        for (const Atom& atom : type.atoms) {
            const Vec3 velocity = state.velocities.empty()
                                      ? Vec3{}
                                      : free_part_of(system, index, state.velocities[index]);
            const double charge = atom.in_state_b ? 0 : atom.charge;
            records.push_back({to_float4(near_box(state.box, state.positions[index]), charge),
                               to_float4(velocity, atom.mass > 0 ? 1 / atom.mass : 0),
                               {index, template_atom++, system.thermostat_groups[index],
                                static_cast<uchar>(system.motion_groups[index]),
                                static_cast<uchar>(system.energy_groups[index]),
                                static_cast<uchar>(system.acceleration_groups[index]),
                                static_cast<uchar>(system.frozen_axes_of(index))}});
            ++index;
        }
    });
    return records;
}

void upload(const Domain& domain, std::span<const AtomRecord> records) {
    const LocalAtoms& atoms = domain.atoms;
    std::vector<float4> positions(atoms.slots,
                                  {PADDING_POSITION, PADDING_POSITION, PADDING_POSITION, 0});
    std::vector<float4> velocities(atoms.slots);
    std::vector<AtomInfo> atom_info(atoms.slots, {NO_ATOM});
    std::vector<int> slot_of_atom(domain.system_atoms, NO_SLOT);
    for (int slot = 0; slot < size_of(records); ++slot) {
        positions.at(slot) = records[slot].position;
        velocities[slot] = records[slot].velocity;
        atom_info[slot] = records[slot].info;
        slot_of_atom[records[slot].info.atom] = slot;
    }
    atoms.positions.write(positions);
    atoms.velocities.write(velocities);
    atoms.atom_info.write(atom_info);
    atoms.slot_of_atom.write(slot_of_atom);
}

void upload(const Domain& domain, const System& system, const State& state) {
    upload(domain, make_records(system, state));
    domain.write_box(state.box);
    domain.status.write_one({state.step});
}

AtomLoader::AtomLoader(const Domain& domain, bool with_velocities)
    : with_velocities_(with_velocities),
      staging_(domain.device, std::size_t{with_velocities ? 6U : 3U} * domain.system_atoms) {
    const gpu::Buffer<float> by_atom(domain.device, staging_.values().size());
    gpu::Plan plan;
    plan.upload(gpu::Phase::sort, staging_.from(), by_atom.all());
    domain.launch(plan, gpu::Phase::sort, domain.frame_kernel("place_atoms"), domain.system_atoms,
                  {{"by_atom", by_atom},
                   {"atoms", domain.system_atoms},
                   {"with_velocities", int{with_velocities}}});
    transfer_ = domain.device.prepare(plan);
}

void AtomLoader::load(const System& system, const State& state) const {
    auto next = staging_.values().begin();
    const auto put = [&](Vec3 value) {
        for (int axis = 0; axis < 3; ++axis) *next++ = static_cast<float>(value[axis]);
    };
    for (const Vec3& position : state.positions) put(near_box(state.box, position));
    for (int atom = 0; with_velocities_ && atom < size_of(state.velocities); ++atom)
        put(free_part_of(system, atom, state.velocities[atom]));
    transfer_->run();
}

std::vector<AtomRecord> download(const Domain& domain) {
    const std::vector<AtomInfo> atom_info = owned_atom_info(domain);
    const std::vector<float4> positions = domain.atoms.positions.read(0, atom_info.size());
    const std::vector<float4> velocities = domain.atoms.velocities.read(0, atom_info.size());
    std::vector<AtomRecord> records;
    for (int slot = 0; slot < size_of(atom_info); ++slot) {
        if (atom_info[slot].atom == NO_ATOM) continue;
        records.push_back({positions[slot], velocities[slot], atom_info[slot]});
    }
    return records;
}

std::vector<Vec3> collect(const Domain& domain, std::span<const float4> values,
                          std::span<const AtomInfo> atom_info) {
    struct Labelled {
        float x, y, z;
        int atom;
    };
    std::vector<Labelled> mine;
    mine.reserve(atom_info.size());
    for (int slot = 0; slot < size_of(atom_info); ++slot) {
        const int atom = atom_info[slot].atom;
        if (atom != NO_ATOM) mine.push_back({values[slot].x, values[slot].y, values[slot].z, atom});
    }
    std::vector<Vec3> by_atom(domain.ranks.is_root() ? domain.system_atoms : 0);
    for (const std::vector<std::byte>& bytes :
         domain.ranks.gather(std::as_bytes(std::span(mine)))) {
        for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Labelled)) {
            Labelled value{};
            std::memcpy(&value, &bytes[offset], sizeof value);
            by_atom[value.atom] = {value.x, value.y, value.z};
        }
    }
    return by_atom;
}

std::vector<Vec3> collect(const Domain& domain, const gpu::Buffer<float4>& values) {
    return collect(domain, values.read(0, domain.atoms.owned_slots), owned_atom_info(domain));
}

std::vector<Vec3> collect_forces(const Domain& domain) {
    return collect(domain, domain.take_forces(), owned_atom_info(domain));
}

}  // namespace tessera::domain
