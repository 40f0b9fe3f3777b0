#include "domain/domain.h"

#include <algorithm>
#include <utility>

#include "mpi/host_transport.h"
#include "support/arithmetic.h"

namespace tessera::domain {
namespace {

LocalAtoms allocate_atoms(gpu::Device& device, int system_atoms, SlotCounts counts,
                          bool fixed_point) {
    LocalAtoms atoms;
    atoms.owned_slots = round_up<int>(counts.owned_slots, CLUSTER_SIZE);
    atoms.slots = atoms.owned_slots + counts.halo_slots;
    const auto slots = static_cast<std::size_t>(atoms.slots);
    const float4 far_away = {PADDING_POSITION, PADDING_POSITION, PADDING_POSITION, 0};
    atoms.positions = {device, std::vector<float4>(slots, far_away)};
    atoms.velocities = {device, slots};
    atoms.atom_info = {device, std::vector<AtomInfo>(slots, AtomInfo{NO_ATOM})};
    atoms.forces = {device, slots * (fixed_point ? 4 * sizeof(std::int64_t) : sizeof(float4))};
    atoms.slot_of_atom = {device, std::vector<int>(system_atoms, NO_SLOT)};
    return atoms;
}

}  // namespace

Domain::Domain(gpu::Device& on_device, const System& system, SlotCounts counts,
               bool is_deterministic, mpi::Communicator among,
               std::shared_ptr<mpi::Transport> through)
    : device(on_device),
      ranks(std::move(among)),
      transport(through ? std::move(through)
                        : mpi::make_host_transport(device, std::make_shared<mpi::Peers>(ranks))),
      headroom(std::make_shared<gpu::Headroom>(device)),
      deterministic(is_deterministic),
      system_atoms(system.atom_count()),
      atoms(allocate_atoms(device, system_atoms, counts, deterministic)),
      box(device, 1),
      status(device, 1),
      potential_sums(device, system.energy_groups.count()),
      lambdas(device, lambda_part_count),
      frame_(device.compile("domain/frame.cl", constants())) {}

Domain Domain::with_results_apart() const {
    Domain view = *this;
    view.atoms.forces = {device, atoms.forces.size()};
    view.potential_sums = {device, 1};
    return view;
}

gpu::Constants Domain::constants() const {
    return gpu::Constants().set("DETERMINISTIC", deterministic);
}

void Domain::launch(gpu::Plan& plan, gpu::Phase phase,
                    const std::shared_ptr<const gpu::Kernel>& kernel, std::size_t work_items,
                    std::vector<gpu::Argument> arguments) const {
    const gpu::Argument own[] = {{"positions", atoms.positions},
                                 {"velocities", atoms.velocities},
                                 {"atom_info", atoms.atom_info},
                                 {"forces", atoms.forces},
                                 {"slot_of_atom", atoms.slot_of_atom},
                                 {"owned_slots", atoms.owned_slots},
                                 {"box", box},
                                 {"status", status},
                                 {"lambdas", lambdas},
                                 {"potential_sums", potential_sums}};
    for (const gpu::Argument& argument : own) {
        if (std::ranges::count(kernel->parameters, argument.name, &gpu::Parameter::name) >
            std::ranges::count(arguments, argument.name, &gpu::Argument::name))
            arguments.push_back(argument);
    }
    plan.launch(phase, kernel, work_items, arguments);
}

gpu::Buffer<float> Domain::declare_parameter(std::string name, double usual) {
    gpu::Buffer<float> value(device, 1);
    parameters.declare(std::move(name), usual,
                       [value](double number) { value.write_one(static_cast<float>(number)); });
    return value;
}

Box Domain::read_box() const {
    const DeviceBox stored = box.read_one();
    return {to_vec3(stored.a), to_vec3(stored.b), to_vec3(stored.c), stored.c.w != 0};
}

void Domain::write_box(const Box& value) const {
    box.write_one({to_float4(value.a), to_float4(value.b),
                   to_float4(value.c, value.is_periodic_in_z ? 1 : 0)});
    gpu::Plan plan;
    launch(plan, gpu::Phase::update, frame_->kernel("complete_box"), 1);
    device.run(plan);
}

void Domain::add_count_steps(gpu::Plan& plan, int steps) const {
    launch(plan, gpu::Phase::update, frame_->kernel("count_steps"), 1, {{"steps", steps}});
}

std::vector<float4> Domain::take_forces() const {
    const gpu::Buffer<float4> taken(device, atoms.owned_slots);
    gpu::Plan plan;
    launch(plan, gpu::Phase::output, frame_->kernel("take_forces"), taken.size(),
           {{"taken", taken}, {"slots", atoms.owned_slots}});
    device.run(plan);
    return taken.read();
}

}  // namespace tessera::domain
