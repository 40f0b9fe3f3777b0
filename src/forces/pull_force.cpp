#include "forces/pull_force.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"

namespace tessera::forces {
namespace {

constexpr int members_per_part = 128, most_parts_per_group = 128;
constexpr std::size_t words_per_place = sizeof(float4) / sizeof(std::int64_t);
constexpr int members_per_work_group = 256, most_pull_work_groups = 128;

/// The one work-group that solves the constraints.
int constraint_group_size(const gpu::Capabilities& device) {
    const int wanted = device.is_gpu && device.subgroup_size > 0 ? 8 * device.subgroup_size : 128;
    return static_cast<int>(std::bit_floor<unsigned>(std::min(wanted, device.max_group_size)));
}

int cosine_axis_of(const PullCode::Group& group) {
    for (int axis = 0; axis < 3; ++axis) {
        if (group.cosine_axis[axis] != 0) return axis;
    }
    return NO_COSINE_AXIS;
}

int pieces_of(int count, int piece, int most) {
    return std::min((count + piece - 1) / piece, most);
}

gpu::Constants pull_constants(const domain::Domain& domain, const PullSettings& pull) {
    std::vector<int> fields;
    std::vector<double> numbers;
    for (const auto& [kind, operands, coordinate, number] : pull.operations) {
        fields.insert(fields.end(), {kind, operands[0], operands[1], operands[2], coordinate});
        numbers.push_back(number);
    }
    fields.resize(fields.size() + 5);  // C has no empty arrays
    numbers.push_back(0);
    return domain.constants()
        .set("IS_GATHERED", domain.ranks.size() > 1)
        .set("FOLLOWS_CENTRES", pull.follows_centres)
        .set("IS_PERTURBED", pull.is_perturbed())
        .set("HAS_COSINES", std::ranges::any_of(pull.groups, &PullGroup::has_cosine_weights))
        .set("HAS_CYLINDERS",
             std::ranges::count(pull.coordinates, PULL_CYLINDER, &PullCoordinate::geometry) > 0)
        .set("OPERATION_COUNT", size_of(pull.operations))
        .set("OPERATION_FIELDS", fields)
        .set("OPERATION_NUMBERS", numbers);
}

std::vector<PullReading> readings_of(std::span<const PullReadingRecord> records) {
    std::vector<PullReading> readings;
    for (const PullReadingRecord& record : records) {
        PullReading reading = {record.value, record.reference, record.force};
        for (int k = 0; k < PULL_MOST_LINKS; ++k) reading.links[k] = to_vec3(record.links[k]);
        for (int k = 0; k < PULL_MOST_GROUPS; ++k) reading.centres[k] = to_vec3(record.centres[k]);
        readings.push_back(reading);
    }
    return readings;
}

}  // namespace

PullForce::PullForce(domain::Domain& domain, const System& system, const Settings& settings)
    : domain_(domain),
      code_(system, settings),
      first_step_(settings.first_step),
      row_interval_(settings.minimises() ? 0 : settings.pull.output.row_interval()),
      cylinder_radius_(static_cast<float>(settings.pull.cylinder_radius)),
      follows_centres_(settings.pull.follows_centres),
      energy_sum_(settings.pull.has_potentials()
                      ? domain.potential_sums.allocate_energy(energy_term::pull)
                      : 0),
      program_(domain.device.compile("forces/pull.cl", pull_constants(domain, settings.pull))),
      coordinates_(domain.device, code_.coordinates().size()),
      timing_(domain.device, 1),
      followed_(domain.device, 2 * code_.groups().size()),
      readings_(domain.device,
                coordinates_.size() * (row_interval_ > 0 ? PULL_ROW_CAPACITY + 1 : 1)) {
    if (settings.pull.is_perturbed())
        slope_sum_ = domain.potential_sums.allocate_linear_slope(LambdaPart::restraint);
    upload_groups();
    timing_.write_one({first_step_, static_cast<float>(code_.time_at(first_step_)),
                       static_cast<float>(code_.time_step())});
    work_groups_ =
        pieces_of(static_cast<int>(members_.size()), members_per_work_group, most_pull_work_groups);
    centres_ = {domain.device, work_groups_ * groups_.size() * PULL_SCRATCH_BYTES};
    measures_ = {domain.device, work_groups_ * coordinates_.size() * PULL_SCRATCH_BYTES};
    if (settings.pull.has_constraints()) prepare_constraints(settings);
    if (domain.ranks.size() == 1) return;
    gathered_ = {domain.device, 2 * members_.size()};
    const std::size_t places = (is_langevin_ ? 2 : 1) * members_.size();  // velocities follow
    total_.emplace(domain, gathered_.memory(), static_cast<int>(places * words_per_place));
}

void PullForce::prepare_constraints(const Settings& settings) {
    gpu::Device& device = domain_.device;
    tolerance_ = static_cast<float>(settings.pull.constraint_tolerance);
    is_langevin_ = settings.integrator == Integrator::langevin;
    std::vector<PullMoverRecord> movers;
    for (int index = 0; index < size_of(code_.groups()); ++index) {
        const PullCode::Group& group = code_.groups()[index];
        for (int member = 0; member < size_of(group.mobilities); ++member)
            movers.push_back(
                {group.atoms[member], index, static_cast<float>(group.mobilities[member])});
    }
    std::ranges::stable_sort(movers, {}, &PullMoverRecord::atom);
    movers_ = {device, movers};
    bodies_ = {device, 2 * groups_.size() * PULL_SCRATCH_BYTES};
    ties_ = {device, coordinates_.size() * PULL_SCRATCH_BYTES};
    constrain_ =
        device
            .compile("forces/pull_constraints.cl",
                     gpu::Constants()
                         .set("LANGEVIN", is_langevin_)
                         .set("IS_GATHERED", domain_.ranks.size() > 1)
                         .set("PULL_WORK_GROUP", constraint_group_size(device.capabilities())))
            ->kernel("constrain_pulled");
}

// A reference atom need not be in its group, so it follows the group as a member without a share.
void PullForce::upload_groups() {
    std::vector<PullMemberRecord> members;
    std::vector<PullGroupRecord> groups;
    std::vector<int> group_of_part;
    for (const PullCode::Group& group : code_.groups()) {
        const int index = size_of(groups), count = size_of(group.atoms);
        const int first = size_of(members), first_part = size_of(group_of_part);
        for (int member = 0; member < count; ++member)
            members.push_back(
                {group.atoms[member], index, static_cast<float>(group.shares[member])});
        if (count > 0) members.push_back({group.reference_atom, index, 0});
        group_of_part.resize(first_part + pieces_of(count, members_per_part, most_parts_per_group),
                             index);
        groups.push_back({.first_member = first,
                          .end_member = first + count,
                          .first_part = first_part,
                          .end_part = size_of(group_of_part),
                          .reference_member = first + count,
                          .cylinder = group.cylinder,
                          .cosine_axis = cosine_axis_of(group),
                          .is_constrained = group.mobilities.empty() ? 0 : 1,
                          .inverse_mass = static_cast<float>(group.inverse_mass),
                          .friction_loss = static_cast<float>(group.friction_loss)});
    }
    members_ = {domain_.device, members};
    groups_ = {domain_.device, groups};
    group_of_part_ = {domain_.device, group_of_part};
    parts_ = {domain_.device, group_of_part.size()};
}

void PullForce::start_from(const State& start) {
    const PullCode::Memory memory = code_.memory_of(start);
    starts_ = memory.starts;
    std::vector<PullCoordinateRecord> records;
    for (const PullCoordinate& coordinate : code_.coordinates()) {
        const double reference = code_.reference_at(size_of(records), first_step_, memory);
        records.push_back(
            {.axes = to_float4(coordinate.axes),
             .direction = to_float4(coordinate.direction),
             .origin = to_float4(coordinate.origin),
             .type = coordinate.type,
             .geometry = coordinate.geometry,
             .first_reference = static_cast<float>(reference),
             .reference_per_step = static_cast<float>(coordinate.rate * code_.time_step()),
             .k = static_cast<float>(coordinate.k),
             .k_slope = static_cast<float>(coordinate.k_slope())});
        std::ranges::copy(coordinate.groups, records.back().groups);
    }
    coordinates_.write(records);
    if (!follows_centres_) return;
    std::vector<float4> followed(followed_.size());
    for (std::size_t index = 0; index < followed.size(); ++index)
        followed[index] = to_float4(memory.followed[index % groups_.size()]);
    followed_.write(followed);
}

std::int64_t PullForce::present_step() const {
    const Status status = domain_.status.read_one();
    return status.step + (status.halt == RUNNING ? 0 : status.halt_offset);
}

void PullForce::save(ForceStates& states) const {
    PullCode::Memory memory = {starts_};
    if (follows_centres_) {
        const std::size_t first = present_step() % 2 * groups_.size();
        for (const float4& centre : followed_.read(first, groups_.size()))
            memory.followed.push_back(to_vec3(centre));
    }
    memory.save(states);
}

// On one rank each of the two launches joins one of the mesh's, which hides its latency. On an
// H200 through OpenCL, an umbrella keeps 96% of the speed this way, and 88% with a launch of its
// own.
void PullForce::add_start(gpu::Plan& plan, const StepWorkload&, int step_offset) const {
    if (domain_.ranks.size() == 1) add_sums(plan, step_offset);
}

void PullForce::add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    if (domain_.ranks.size() > 1) {
        add_exchange(plan);
        add_sums(plan, step_offset);
    }
    add_pushes(plan, workload, step_offset);
}

// Only its owner has bits in an atom's position, so a sum of integers copies it exactly.
void PullForce::add_exchange(gpu::Plan& plan) const {
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("gather_pulled"), members_.size(),
                   {{"member_count", static_cast<int>(members_.size())},
                    {"members", members_},
                    {"places", gathered_}});
    total_->add(plan);
}

const gpu::Buffer<float4>& PullForce::places() const {
    return domain_.ranks.size() > 1 ? gathered_ : domain_.atoms.positions;
}

void PullForce::add_after_drift(gpu::Plan& plan, const StepWorkload& workload,
                                int step_offset) const {
    if (!constrain_) return;
    if (domain_.ranks.size() > 1) add_exchange(plan);
    domain_.launch(plan, gpu::Phase::update, constrain_, constrain_->group_size,
                   {{"member_count", static_cast<int>(members_.size())},
                    {"mover_count", static_cast<int>(movers_.size())},
                    {"group_total", static_cast<int>(groups_.size())},
                    {"coordinate_count", static_cast<int>(coordinates_.size())},
                    {"step_offset", step_offset},
                    {"row_interval", row_interval_},
                    {"adds_virial", domain_.ranks.is_root() && workload.needs_pressure() ? 1 : 0},
                    {"tolerance", tolerance_},
                    {"groups", groups_},
                    {"members", members_},
                    {"movers", movers_},
                    {"coordinates", coordinates_},
                    {"timing", timing_},
                    {"centres", centres_},
                    {"measures", measures_},
                    {"places", places()},
                    {"bodies", bodies_},
                    {"ties", ties_},
                    {"readings", readings_}});
}

std::vector<gpu::Argument> PullForce::with_groups(int step_offset,
                                                  std::vector<gpu::Argument> own) const {
    own.insert(own.end(), {{"group_total", static_cast<int>(groups_.size())},
                           {"step_offset", step_offset},
                           {"cylinder_radius", cylinder_radius_},
                           {"groups", groups_},
                           {"members", members_},
                           {"coordinates", coordinates_},
                           {"timing", timing_},
                           {"followed", followed_},
                           {"parts", parts_}});
    return own;
}

void PullForce::add_sums(gpu::Plan& plan, int step_offset) const {
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("sum_pull_groups"),
                   parts_.size() * domain_.device.capabilities().team_size,
                   with_groups(step_offset, {{"part_count", static_cast<int>(parts_.size())},
                                             {"group_of_part", group_of_part_},
                                             {"places", places()}}));
}

void PullForce::add_pushes(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    const auto kernel = program_->kernel("pull_forces");
    const bool is_root = domain_.ranks.is_root();
    domain_.launch(
        plan, gpu::Phase::bonded, kernel,
        static_cast<std::size_t>(work_groups_) * kernel->group_size,
        with_groups(step_offset, {{"member_count", static_cast<int>(members_.size())},
                                  {"coordinate_count", static_cast<int>(coordinates_.size())},
                                  {"row_interval", row_interval_},
                                  {"adds_virial", is_root && workload.virial ? 1 : 0},
                                  {"adds_energy", is_root && workload.energies ? 1 : 0},
                                  {"energy_sum", energy_sum_},
                                  {"slope_sum", slope_sum_},
                                  {"all_centres", centres_},
                                  {"all_measures", measures_},
                                  {"readings", readings_}}));
}

std::vector<PullReadingRecord> PullForce::read_ring(std::int64_t first_row,
                                                    std::int64_t rows) const {
    return readings_.read(first_row * coordinates_.size(), rows * coordinates_.size());
}

void PullForce::add_readings(Potential& potential) const {
    if (!domain_.ranks.is_root()) return;
    const std::int64_t step = present_step();
    const std::int64_t spare_row = row_interval_ > 0 ? PULL_ROW_CAPACITY : 0;
    const bool has_row = falls_on(step, row_interval_);
    potential.pull =
        readings_of(read_ring(has_row ? step / row_interval_ % PULL_ROW_CAPACITY : spare_row, 1));
}

// One row is kept for the step that comes next, whose forces a frame may compute.
std::int64_t PullForce::steps_on_record() const {
    if (row_interval_ == 0) return Force::steps_on_record();
    return std::int64_t{row_interval_} * (PULL_ROW_CAPACITY - 1);
}

void PullForce::read_rows(std::int64_t first, std::int64_t end, std::vector<PullRow>& rows) const {
    if (row_interval_ == 0 || !domain_.ranks.is_root()) return;
    const auto rows_before = [&](std::int64_t step) {
        return (step + row_interval_ - 1) / row_interval_;
    };
    for (std::int64_t row = rows_before(first); row < rows_before(end);) {
        const std::int64_t in_ring = row % PULL_ROW_CAPACITY;
        const std::vector<PullReadingRecord> records =
            read_ring(in_ring, std::min(rows_before(end) - row, PULL_ROW_CAPACITY - in_ring));
        for (std::size_t at = 0; at < records.size(); at += coordinates_.size(), ++row) {
            rows.push_back({row * row_interval_,
                            readings_of(std::span(records).subspan(at, coordinates_.size()))});
        }
    }
}

}  // namespace tessera::forces
