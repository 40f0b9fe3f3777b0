#include "engine/step_context.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "domain/transfer.h"
#include "model/driving.h"
#include "model/excluded_pairs.h"
#include "model/prepared_slab.h"
#include "model/prepared_terms.h"
#include "model/pull_code.h"
#include "mpi/every_rank.h"
#include "mpi/transport_choice.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

constexpr double slot_growth = 1.25;

int grown(int slots, int needed) {
    return needed > slots ? round_up<int>(static_cast<int>(slot_growth * needed), CLUSTER_SIZE)
                          : slots;
}

bool is_mendable(const Status& status) {
    return status.halt == HALT_LIST_OVERFLOW || status.halt == HALT_LISTS_OUTRUN;
}

/// The status of the rank that stopped first; a failure counts before an overflow, which it may
/// cause. Listed terms are summed.
Status combined(const Status& own, const mpi::Communicator& ranks) {
    const auto urgency = [](const Status& status) {
        return std::tuple(status.halt == RUNNING, status.halt == HALT_ON_ANOTHER_RANK,
                          is_mendable(status), status.step + status.halt_offset);
    };
    const std::vector<Status> all = mpi::from_every_rank(ranks, own);
    Status first = *std::ranges::min_element(all, {}, urgency);
    first.listed_terms = 0;
    for (const Status& status : all) first.listed_terms += status.listed_terms;
    return first;
}

}  // namespace

StepContext::StepContext(gpu::Device& device, RunSetup& setup, const State& start)
    : device_(device),
      setup_(setup),
      corrections_(setup.system, setup.settings),
      decomposition_(setup.rank_grid) {
    if (setup.has_several_ranks() && !setup.transport)
        setup.transport = mpi::choose_transport(device, setup.ranks);
    restart(start);
}

void StepContext::restart(const State& start) {
    if (setup_.settings.slab.has_walls && start.box.is_periodic_in_z) {
        State between_walls = start;
        between_walls.box.is_periodic_in_z = false;
        return restart(between_walls);
    }
    if (stages_) fetch_samples();
    const bool keeps_stages = stages_ && !setup_.choose_lists(start) && !setup_.has_several_ranks();
    seed_ = start.seed;
    keeps_sites_ = start.keeps_sites;
    step_ = searched_step_ = last_checked_search_ = first_unread_step_ = start.step;
    next_review_ = setup_.follows_system() ? search::next_review(setup_.conditions, step_)
                                           : std::numeric_limits<std::int64_t>::max();
    if (!setup_.deterministic && setup_.domains() > 1)
        decomposition_.fit_to(start.box, start.positions);
    std::optional<State> without_flow;  // as devices keep velocities
    if (setup_.settings.driving.has_flow())
        remove_flow(setup_.system, setup_.settings, without_flow.emplace(start));
    const State& moving = without_flow ? *without_flow : start;
    if (keeps_stages) {
        load(moving);
    } else {
        const std::vector<AtomRecord> atoms =
            domain::records_of_domain(setup_.system, moving, decomposition_, setup_.ranks.rank());
        build(expected_capacities(setup_, decomposition_, size_of(atoms)), start, atoms);
    }
    note_new_positions();
    if (start.is_visited) visited_step_ = step_;
}

void StepContext::move_atoms(const State& start) {
    seed_ = start.seed;
    keeps_sites_ = start.keeps_sites;
    step_ = searched_step_ = last_checked_search_ = first_unread_step_ = start.step;
    load(start);
    atoms_moved_ = true;
    forget_visit();
    if (rebuilds_sites() || wants_visit(step_)) search();
    if (start.is_visited) visited_step_ = step_;
}

void StepContext::load(const State& start) {
    stages_->load_all_but_atoms(start);
    clear_status();
    const bool has_velocities = !start.velocities.empty();
    if (!loader_ || loader_->has_velocities() != has_velocities)
        loader_.emplace(stages_->domain, has_velocities);
    loader_->load(setup_.system, start);
}

void StepContext::build(const Capacities& capacities, const State& start,
                        std::span<const AtomRecord> atoms) {
    loader_.reset();
    search_and_energies_.reset();
    stages_.reset();
    capacities_ = capacities;
    stages_ = std::make_unique<Stages>(device_, setup_, decomposition_, capacities, start, atoms);
    clear_status();
    ++revision_;
}

void StepContext::clear_status() const {
    Status status = {step_};
    if (setup_.follows_system()) {
        status.guard = search::guard_for(setup_.conditions, setup_.schedule.search_interval,
                                         setup_.system.atom_count(), setup_.domains());
    }
    stages_->domain.status.write_one(status);
}

void StepContext::grow(const Repartitioner::Shortage& shortage) {
    fetch_samples();
    std::vector<AtomRecord> atoms = download(stages_->domain);
    atoms.insert(atoms.end(), shortage.waiting.begin(), shortage.waiting.end());
    State start = state_without_atoms();
    start.step = stages_->motion.velocity_sync_step();
    build({grown(capacities_.owned_slots, shortage.needed.owned_slots),
           grown(capacities_.near_slots, shortage.needed.near_slots),
           grown(capacities_.link_slots, shortage.needed.link_slots), stages_->list.capacity(),
           stages_->halo_list ? stages_->halo_list->capacity() : search::RowCapacity{}},
          start, atoms);
}

void StepContext::note_search() {
    searched_step_ = step_;
    atoms_moved_ = false;
}

bool StepContext::synchronise() {
    const domain::Domain& domain = stages_->domain;
    const Status own = domain.status.read_one(), status = combined(own, setup_.ranks);
    if (status.halt == RUNNING) {
        if (!atoms_moved_ && status.listed_terms != stages_->listed_terms()) {
            throw std::logic_error(format("the ranks hold {} listed terms, and the system has {}",
                                          status.listed_terms, stages_->listed_terms()));
        }
        last_checked_search_ = searched_step_;
        if (step_ < next_review_) return true;
        const int revision = revision_;
        review_lists(false);
        return revision_ == revision;
    }
    step_ = status.step + status.halt_offset;
    if (!is_mendable(status)) fail(status);

    atoms_moved_ = true;
    clear_status();
    gpu::Plan plan;
    plan.clear(gpu::Phase::search, domain.atoms.forces.all());
    domain.potential_sums.add_clear(plan);
    device_.run(plan);
    if (status.halt == HALT_LISTS_OUTRUN) {
        review_lists(true);
    } else {
        stages_->grow_lists(own);
        ++revision_;
    }
    return false;
}

void StepContext::review_lists(bool was_outrun) {
    const State now = {.step = step_, .parameters = stages_->domain.parameters.values()};
    const ListConditions conditions =
        search::review(setup_.conditions, setup_.system, setup_.settings, now,
                       stages_->probe->measure(), was_outrun);
    next_review_ = search::next_review(conditions, step_);
    if (conditions == setup_.conditions) return;

    const MeshSettings mesh = setup_.settings.mesh;
    setup_.choose_lists_for(conditions);
    if (setup_.settings.mesh != mesh) grow({});
    stages_->list.set_schedule(setup_.schedule);
    if (stages_->halo_list) {
        stages_->halo_list->set_schedule(setup_.schedule);  // a repartition sets the cell grids
    } else {
        const CellGrid grid = owned_grid(setup_, decomposition_);
        const int slots = search::slots_needed(grid, setup_.system.atom_count());
        if (slots > capacities_.owned_slots) grow({{slots}});
        stages_->sort.set_grid(grid);
    }
    clear_status();
    ++revision_;
    atoms_moved_ = true;
    search();
}

void StepContext::fail_beyond_cutoff(const Status& status) const {
    State reached = state();
    std::string obstacle = box_too_small(reached.box, setup_.settings);
    if (status.halt == HALT_EXCLUSION_TOO_FAR && setup_.ranks.is_root()) {
        obstacle = describe(setup_.system, most_stretched_exclusion(setup_.system, setup_.settings,
                                                                    reached.box, reached.positions)
                                               .value());
    }
    if (status.halt == HALT_PULL_FAULT) {
        obstacle = describe_pull_fault(status.halt_atom / PULL_FAULT_COUNT,
                                       static_cast<PullFault>(status.halt_atom % PULL_FAULT_COUNT));
    }
    throw BlowUp(obstacle, std::move(reached));
}

void StepContext::fail(const Status& status) const {
    if (status.halt == HALT_BOX_TOO_SMALL || status.halt == HALT_EXCLUSION_TOO_FAR ||
        status.halt == HALT_PULL_FAULT)
        fail_beyond_cutoff(status);
    State last_good = stages_->sort.last_sorted();
    add_flow(setup_.system, setup_.settings, last_good);
    last_good.seed = seed_;
    last_good.step =
        searched_step_ <= step_
            ? searched_step_
            : std::max(last_checked_search_, step_ - step_ % setup_.schedule.search_interval);
    const int atom = status.halt_atom;
    if (status.halt == HALT_BEYOND_TABLE)
        throw BlowUp(describe_bond_beyond_table(atom), step_, atom, std::move(last_good));
    if (status.halt == HALT_BEYOND_WALL)
        throw BlowUp(describe_atom_beyond_wall(atom), step_, atom, std::move(last_good));
    const BlowUp::Cause cause = status.halt == HALT_NOT_FINITE ? BlowUp::Cause::not_finite
                                : status.halt == HALT_RUNAWAY_ATOM
                                    ? BlowUp::Cause::runaway_atom
                                    : BlowUp::Cause::constraint_failure;
    throw BlowUp(cause, step_, atom == NO_ATOM ? std::vector<int>{} : std::vector{atom},
                 std::move(last_good));
}

void StepContext::sort() {
    gpu::Plan plan;
    if (!stages_->repartitioner) {
        stages_->add_sort(plan);
        device_.run(plan);
        return;
    }
    stages_->motion.add_before_sort(plan);
    device_.run(plan);
    while (const auto shortage = stages_->repartitioner->renew(decomposition_)) grow(*shortage);
}

// A restart builds its virtual sites from wrapped parents, so an exact run must as well.
bool StepContext::rebuilds_sites() const {
    return !stages_->sites.empty() && !keeps_sites_ && (atoms_moved_ || setup_.deterministic);
}

void StepContext::search() {
    do {
        if (rebuilds_sites()) {
            sort();
            gpu::Plan plan;
            stages_->sites.add_after_sort(plan);
            stages_->sites.add_construct(plan);
            device_.run(plan);
        }
        sort();
        gpu::Plan plan;
        stages_->add_search(plan);
        device_.run(plan);
        note_search();
    } while (!synchronise());
    if (stages_->halo_list) stages_->halo_list->narrow();
    if (stages_->domain.headroom->take_growth()) ++revision_;
}

bool StepContext::wants_visit(std::int64_t step) const {
    return std::ranges::any_of(stages_->forces,
                               [&](const auto& force) { return force->wants_to_visit(step); });
}

void StepContext::forget_visit() {
    visited_step_.reset();
    if (setup_.bias) setup_.bias->note_new_positions();
}

/// A bias on the potential cannot be computed beside it, so such a step has its forces twice.
bool StepContext::prepare_bias() {
    if (stages_->bias->take_halt() && !synchronise()) return false;
    if (!stages_->bias->needs_potential(step_)) return true;
    if (!synchronise()) return false;
    if (needs_search()) search();
    StepWorkload workload = forces_and_energies;
    workload.prune = needs_prune();
    gpu::Plan plan;
    stages_->add_forces_on_atoms_and_sites(plan, workload, 0);
    plan.clear(gpu::Phase::output, stages_->domain.atoms.forces.all());
    device_.run(plan);
    if (!synchronise()) return false;
    const Potential unbiased = take_potential();
    stages_->bias->fetch(step_);
    stages_->bias->show(&unbiased);
    return true;
}

bool StepContext::visit() {
    if (setup_.bias && !prepare_bias()) return false;
    if (visited_step_ == step_ || !wants_visit(step_)) return true;
    if (!synchronise()) return false;
    for (const auto& force : stages_->forces) {
        if (force->wants_to_visit(step_)) force->visit(step_);
    }
    visited_step_ = step_;
    return true;
}

void StepContext::note_new_positions() {
    atoms_moved_ = true;
    forget_visit();
    search();
}

/// One recorded plan and one wait. Returns false if a list overflowed.
bool StepContext::search_and_compute_energies() {
    if (!search_and_energies_ || revision_of_search_and_energies_ != revision_) {
        StepWorkload workload = forces_and_energies;
        workload.prune = true;
        gpu::Plan plan;
        stages_->add_sort(plan);
        stages_->add_search(plan);
        stages_->add_forces(plan, workload, 0);
        search_and_energies_ = device_.prepare(plan);
        revision_of_search_and_energies_ = revision_;
    }
    search_and_energies_->run();
    note_search();
    return synchronise();
}

void StepContext::submit_forces(const StepWorkload& workload) {
    gpu::Plan plan;
    stages_->add_forces_on_atoms_and_sites(plan, workload, 0);
    if (std::optional<forces::BiasLink>& bias = stages_->bias) {
        bias->fetch(step_);
        device_.run(std::exchange(plan, {}));
        bias->show();
        bias->push(workload);
    }
    stages_->sites.add_spread(plan, workload);
    device_.run(plan);
}

void StepContext::compute_forces(StepWorkload workload) {
    while (!visit()) continue;
    const bool is_new_frame =
        setup_.is_unbuffered && loader_ && atoms_moved_ && !rebuilds_sites() && !setup_.bias;
    if (is_new_frame && workload == forces_and_energies && search_and_compute_energies()) return;
    do {
        if (needs_search()) search();
        workload.prune = needs_prune();
        submit_forces(workload);
    } while (!synchronise());
}

Potential StepContext::take_potential() const {
    Potential potential = stages_->domain.potential_sums.take_potential(setup_.ranks, step_);
    corrections_.add_to(potential, stages_->domain.read_box());
    for (const auto& force : stages_->forces) force->add_readings(potential);
    return potential;
}

std::vector<std::string> StepContext::energy_terms() const {
    const domain::PotentialSums& sums = stages_->domain.potential_sums;
    Potential nothing = sums.potential_from(std::vector<double>(sums.count()));
    corrections_.add_to(nothing, setup_.conditions.box);
    return nothing.energies.terms();
}

void StepContext::interpret_samples() {
    if (fetched_) std::ranges::move(std::exchange(fetched_, {})(), std::back_inserter(samples_));
}

void StepContext::fetch_samples() {
    empty_rings();
    interpret_samples();
}

void StepContext::empty_rings() {
    interpret_samples();
    if (std::exchange(samples_on_device_, 0) > 0) fetched_ = stages_->motion.take_samples();
    for (const auto& force : stages_->forces)
        force->read_rows(first_unread_step_, step_, pull_rows_);
    first_unread_step_ = step_;
}

bool StepContext::expect_samples(int count, int steps) {
    const auto is_full = [&](const auto& force) {
        return step_ + steps - first_unread_step_ > force->steps_on_record();
    };
    if (samples_on_device_ + count > dynamics::Motion::sample_capacity ||
        std::ranges::any_of(stages_->forces, is_full)) {
        if (!synchronise()) return false;
        empty_rings();
    }
    samples_on_device_ += count;
    return true;
}

void StepContext::set_parameter(std::string_view name, double value) {
    fetch_samples();  // they are read with the lambda that they were taken at
    stages_->domain.parameters.set(name, value);
}

std::vector<Sample> StepContext::take_samples() {
    fetch_samples();
    return std::exchange(samples_, {});
}

std::vector<PullRow> StepContext::take_pull_rows() {
    if (first_unread_step_ != step_) fetch_samples();
    return std::exchange(pull_rows_, {});
}

State StepContext::state_without_atoms() const {
    State state = {.step = step_,
                   .seed = seed_,
                   .box = stages_->domain.read_box(),
                   .coupling = stages_->motion.coupling_state(),
                   .lists = setup_.conditions,
                   .parameters = stages_->domain.parameters.values(),
                   .is_visited = visited_step_ == step_};
    for (const auto& force : stages_->forces) force->save(state.forces);
    return state;
}

State StepContext::state() const {
    State state = state_without_atoms();
    state.positions = collect(stages_->domain, stages_->domain.atoms.positions);
    state.velocities = collect(stages_->domain, stages_->domain.atoms.velocities);
    add_flow(setup_.system, setup_.settings, state);
    return state;
}

}  // namespace tessera::engine
