#include "dynamics/coupling.h"

#include <algorithm>

#include "kernels/host_dialect.h"
#include "model/coupling_rules.h"
#include "model/driving.h"
#include "model/thermodynamics.h"
#include "model/triangles.h"
#include "model/units.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/motion.h"

namespace tessera::dynamics {
namespace {

constexpr double bath_units = BATH_UNITS_PER_KILOJOULE;

int workload_bits(const StepWorkload& workload) {
    return (workload.sample ? WORKLOAD_SAMPLE : 0) |
           (workload.thermostat ? WORKLOAD_THERMOSTAT : 0) |
           (workload.barostat ? WORKLOAD_BAROSTAT : 0) | (workload.strain ? WORKLOAD_STRAIN : 0) |
           (workload.motion_removal ? WORKLOAD_MOTION_REMOVAL : 0);
}

long ticks_in(double time, const Settings& settings) {
    return std::lround(time / settings.time_step * static_cast<int>(TICKS_PER_STEP));
}

float thermal_energy(double temperature) {
    return static_cast<float>(units::boltzmann * temperature);
}

int annealing_points_of(const HeatBath& bath) {
    return bath.annealing == Annealing::none ? 0 : size_of(bath.annealing_times);
}

std::vector<AnnealingPoint> annealing_points(const Settings& settings) {
    std::vector<AnnealingPoint> points;
    for (const HeatBath& bath : settings.thermostat.baths) {
        for (int point = 0; point < annealing_points_of(bath); ++point) {
            points.push_back({ticks_in(bath.annealing_times[point], settings),
                              thermal_energy(bath.annealing_temperatures[point])});
        }
    }
    return points;
}

void describe_baths(const System& system, const Settings& settings,
                    CouplingParameters& parameters) {
    const ThermostatSettings& thermostat = settings.thermostat;
    parameters.baths = system.thermostat_groups.count();
    parameters.thermostat = static_cast<int>(thermostat.method);
    parameters.chain_length =
        thermostat.method == Thermostat::nose_hoover ? thermostat.chain_length : 0;
    parameters.thermostat_interval = static_cast<float>(thermostat.interval * settings.time_step);
    const std::vector<double> degrees = degrees_of_freedom(system, settings);
    int first_point = 0;
    for (int index = 0; index < parameters.baths; ++index) {
        const HeatBath bath =
            index < size_of(thermostat.baths) ? thermostat.baths[index] : HeatBath{};
        const int points = annealing_points_of(bath);
        const bool repeats = bath.annealing == Annealing::periodic && points > 0;
        parameters.bath[index] = {
            repeats ? ticks_in(bath.annealing_times.back(), settings) : 0,
            first_point,
            points,
            thermal_energy(bath.temperature),
            static_cast<float>(bath.coupling_time),
            static_cast<float>(degrees[index]),
            static_cast<float>(langevin_loss(settings.time_step, bath.coupling_time))};
        first_point += points;
    }
}

CouplingParameters describe(const System& system, const Settings& settings,
                            const Corrections& corrections) {
    CouplingParameters parameters{.tick_of_step_zero =
                                      ticks_in(settings.time_at_step_zero, settings)};
    describe_baths(system, settings, parameters);

    parameters.com_groups = system.motion_groups.count();
    parameters.moving_com_group = -1;
    for (int com_group = 0; com_group < parameters.com_groups; ++com_group) {
        if (!removes_motion(system, settings, com_group)) parameters.moving_com_group = com_group;
    }
    parameters.removes_rotation = settings.motion_removal == MotionRemoval::angular;

    const BarostatSettings& barostat = settings.barostat;
    parameters.barostat = static_cast<int>(barostat.method);
    parameters.box_coupling = static_cast<int>(barostat.coupling);
    parameters.barostat_interval = static_cast<float>(barostat.interval * settings.time_step);
    parameters.barostat_time = static_cast<float>(barostat.coupling_time);
    parameters.ensemble_bath = barostat.temperature_source == EnsembleTemperature::constant
                                   ? NO_BATH
                                   : ensemble_bath(settings.thermostat);
    parameters.ensemble_thermal_energy = thermal_energy(barostat.constant_temperature);
    parameters.virial_times_volume = static_cast<float>(corrections.volume_terms().virial);
    store_triangle(1 / units::bar_per_energy_density * barostat.pressure, parameters.pressure);
    store_triangle(units::bar_per_energy_density * barostat.compressibility,
                   parameters.compressibility);
    return parameters;
}

}  // namespace

Coupling::Coupling(domain::Domain& domain, const System& system, const Settings& settings,
                   const Driving& driving, const Perturbation& perturbation)
    : domain_(domain),
      driving_(driving),
      perturbation_(perturbation),
      corrections_(system, settings),
      parameters_(describe(system, settings, corrections_)),
      sums_(domain.device, SUM_BATHS + parameters_.baths * SUMS_PER_BATH +
                               parameters_.com_groups * SUMS_PER_COM_GROUP),
      total_(domain, sums_),
      potential_total_(domain, domain.potential_sums),
      device_parameters_(domain.device, std::vector{parameters_}),
      annealing_(domain.device, annealing_points(settings)),
      totals_(domain.device, sums_.count() + domain.potential_sums.count()),
      memory_(domain.device, 1),
      chains_(domain.device,
              2 * static_cast<std::size_t>(parameters_.baths) * parameters_.chain_length),
      adjustments_(domain.device, 1),
      sample_count_(domain.device, 1),
      sample_headers_(domain.device, SAMPLE_CAPACITY),
      sample_totals_(domain.device, SAMPLE_CAPACITY * totals_.size()),
      sample_baths_(domain.device, SAMPLE_CAPACITY * (parameters_.baths + chains_.size())) {
    const gpu::Constants constants =
        driving.constants().set("HAS_COSINE", settings.driving.cosine_acceleration != 0);
    measuring_ = domain.device.compile("dynamics/measure.cl",
                                       gpu::Constants(constants)
                                           .include(perturbation.constants())
                                           .set("SLOTS_PER_ITEM", slots_per_summing_item(domain)));
    coupling_ = domain.device.compile(
        "dynamics/couple.cl", gpu::Constants(constants)
                                  .set("HAS_BAROSTAT", settings.barostat.method != Barostat::none)
                                  .set("SCALES_ATOMS", settings.driving.scales_atoms)
                                  .set("SKIPS_FROZEN", barostat_skips_frozen(system, settings)));
    const std::vector<HeatBath>& baths = settings.thermostat.baths;
    for (int bath = 0; bath < size_of(baths); ++bath) {
        if (baths[bath].annealing != Annealing::none) continue;
        domain.parameters.declare(temperature_parameter(system, bath), baths[bath].temperature,
                                  [this, bath](double temperature) {
                                      parameters_.bath[bath].thermal_energy =
                                          thermal_energy(temperature);
                                      device_parameters_.write_one(parameters_);
                                  });
    }
}

void Coupling::add_measure(gpu::Plan& plan, double sample_weight,
                           const StepWorkload& workload) const {
    driving_.add_fit_streaming(plan);
    domain_.launch(plan, gpu::Phase::update, measuring_->kernel("measure"), summing_items(domain_),
                   {{"sums", sums_},
                    {"driving", driving_.parameters()},
                    {"streaming", driving_.streaming()},
                    {"masses", perturbation_.masses()},
                    {"baths", parameters_.baths},
                    {"com_groups", parameters_.com_groups},
                    {"with_rotation", parameters_.removes_rotation},
                    {"sample_weight", static_cast<float>(sample_weight)},
                    {"workload", workload_bits(workload)}});
}

void Coupling::add_couple(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    std::vector<const domain::RankTotal*> totals;
    if (workload.needs_pressure() || workload.changes_velocities()) totals.push_back(&total_);
    if (workload.needs_pressure()) totals.push_back(&potential_total_);
    for (const domain::RankTotal* total : totals) total->add_start(plan);
    for (const domain::RankTotal* total : totals) total->add_finish(plan);
    domain_.launch(
        plan, gpu::Phase::update, coupling_->kernel("couple"), 1,
        {{"parameters", device_parameters_},
         {"annealing", annealing_},
         {"sums", sums_},
         {"totals", totals_},
         {"memory", memory_},
         {"chains", chains_},
         {"adjustments", adjustments_},
         {"sample_count", sample_count_},
         {"sample_headers", sample_headers_},
         {"sample_totals", sample_totals_},
         {"sample_baths", sample_baths_},
         {"streaming", driving_.streaming()},
         {"count", sums_.count()},
         {"potential_count", workload.needs_pressure() ? domain_.potential_sums.count() : 0},
         {"workload", workload_bits(workload)},
         {"step_offset", step_offset}});
    if (!workload.changes_velocities() && !workload.strain) return;
    domain_.launch(plan, gpu::Phase::update, coupling_->kernel("adjust"), domain_.atoms.owned_slots,
                   {{"adjustments", adjustments_},
                    {"streaming", driving_.streaming()},
                    {"with_rotation", parameters_.removes_rotation},
                    {"workload", workload_bits(workload)}});
}

void Coupling::add_limit_skew(gpu::Plan& plan) const {
    domain_.launch(plan, gpu::Phase::update, coupling_->kernel("limit_box_skew"), 1,
                   {{"memory", memory_}});
}

FetchedSamples Coupling::take_samples() const {
    const int count = sample_count_.read_one();
    if (count > SAMPLE_CAPACITY) throw std::logic_error("samples were not taken in time");
    sample_count_.write_one(0);
    const std::size_t row = parameters_.baths + chains_.size();
    return [this, row, headers = sample_headers_.read(0, count),
            totals = sample_totals_.read(0, count * totals_.size()),
            baths = sample_baths_.read(0, count * row)] {
        std::vector<Sample> samples;
        samples.reserve(headers.size());
        for (const SampleHeader& header : headers) {
            samples.push_back(
                read_sample(header, {&totals[samples.size() * totals_.size()], totals_.size()},
                            {&baths[samples.size() * row], row}));
        }
        return samples;
    };
}

Sample Coupling::read_sample(const SampleHeader& header, std::span<const float2> totals,
                             std::span<const float> baths) const {
    std::vector<double> values;
    for (const float2 total : totals) values.push_back(static_cast<double>(total.x) + total.y);
    Sample sample{header.step, box_from_triangle(header.box),
                  domain_.potential_sums.potential_from(std::span(values).subspan(sums_.count()),
                                                        header.step),
                  symmetric_matrix(&values[SUM_KINETIC])};
    corrections_.add_to(sample.potential, sample.box);
    for (int bath = 0; bath < parameters_.baths; ++bath) {
        sample.group_kinetic.push_back(values[SUM_BATHS + bath * SUMS_PER_BATH + BATH_SAMPLED]);
    }
    sample.bath_energy = static_cast<double>(header.bath_energy) / bath_units;
    for (int bath = 0; bath < parameters_.baths && header.has_speed_gains; ++bath) {
        sample.velocity_scaling.push_back(1.0 + baths[bath]);
    }
    std::ranges::copy(baths.last(2 * links()).first(links()),
                      std::back_inserter(sample.chain_velocities));
    std::ranges::copy(baths.last(links()), std::back_inserter(sample.chain_positions));
    sample.box_velocity = lower_matrix(header.box_velocity);
    sample.cosine_amplitude = header.cosine_amplitude;
    return sample;
}

CouplingState Coupling::read_state() const {
    const CouplingMemory memory = memory_.read_one();
    CouplingState state;
    if (links() > 0) {
        const std::vector<float> chains = chains_.read();
        std::ranges::copy(std::span(chains).first(links()),
                          std::back_inserter(state.chain_velocities));
        std::ranges::copy(std::span(chains).last(links()),
                          std::back_inserter(state.chain_positions));
    }
    state.box_velocity = lower_matrix(memory.box_velocity);
    state.bath_energy = static_cast<double>(memory.bath_energy) / bath_units;
    return state;
}

void Coupling::restart_from(const State& start) {
    parameters_.seed = start.seed;
    device_parameters_.write_one(parameters_);
    const CouplingState& state = start.coupling;
    CouplingMemory memory{std::lround(state.bath_energy * bath_units)};
    store_triangle(state.box_velocity, memory.box_velocity);
    memory.thermostat_step = start.step - 1;
    memory_.write_one(memory);
    std::vector<float> chains(state.chain_velocities.begin(), state.chain_velocities.end());
    chains.resize(links());
    chains.insert(chains.end(), state.chain_positions.begin(), state.chain_positions.end());
    chains.resize(chains_.size());
    if (!chains.empty()) chains_.write(chains);
}

}  // namespace tessera::dynamics
