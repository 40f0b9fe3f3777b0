#include "deck/minimd.h"

#include <random>

#include "deck/limits.h"
#include "deck/record.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr int atoms_per_cell = 4;

struct Input {
    double epsilon = 1;
    double sigma = 1;
    std::array<int, 3> cells{};
    int steps = 0;
    double time_step = 0;
    double temperature = 0;
    double density = 0;
    int search_interval = 0;
    double cutoff = 0;
    double skin = 0;
    int table_interval = 0;
    Place cutoff_place;
};

template <class Number>
Number at_least(Number value, double lowest, const char* what) {
    if (value >= lowest) return value;
    throw BadLine{format("{} must be {}", what, lowest > 0 ? "positive" : "zero or more")};
}

void require_keyword(const Record& record, const char* wanted, const char* refused,
                     const char* feature) {
    const std::string word = lower_case(record.word(0));
    if (word == wanted) return;
    if (refused && word != refused) throw BadLine{format("expected '{}', not '{}'", wanted, word)};
    throw BadLine{format("Tessera does not support {}", feature)};
}

void read_cells(const Record& record, Input& input) {
    double atoms = atoms_per_cell;
    for (int axis = 0; axis < 3; ++axis) {
        input.cells[axis] = at_least(record.integer(axis), 1, "the number of unit cells");
        atoms *= input.cells[axis];
    }
    if (atoms > limits::atoms) {
        throw BadLine{format("the system passes the limit of {} atoms", limits::atoms)};
    }
}

/// After the title, each line starts with its values; the rest of it is a remark.
void read_field(int field, const Record& record, Input& input) {
    constexpr double tiny = 1e-12;
    switch (field) {
        case 0:
            return require_keyword(record, "lj", "metal", "miniMD's metal units");
        case 1:
            return require_keyword(record, "none", nullptr, "LAMMPS data files");
        case 2:
            return require_keyword(record, "lj", "eam", "miniMD's EAM force style");
        case 3:
            input.epsilon = at_least(record.number(0), tiny, "epsilon");
            input.sigma = at_least(record.number(1), tiny, "sigma");
            return;
        case 4:
            return read_cells(record, input);
        case 5:
            input.steps = at_least(record.integer(0), 0, "the number of steps");
            return;
        case 6:
            input.time_step = at_least(record.number(0), tiny, "the time step");
            return;
        case 7:
            input.temperature = at_least(record.number(0), 0, "the temperature");
            return;
        case 8:
            input.density = at_least(record.number(0), tiny, "the density");
            return;
        case 9:
            input.search_interval = at_least(record.integer(0), 1, "the interval");
            return;
        case 10:
            input.cutoff = at_least(record.number(0), tiny, "the cut-off");
            input.skin = at_least(record.number(1), 0, "the skin");
            input.cutoff_place = record.place();
            return;
        default:
            input.table_interval = at_least(record.integer(0), 0, "the interval");
    }
}

Input read_input(const TextFile& file, Problems& problems) {
    constexpr int field_count = 12;
    constexpr int parameter_field = 3;
    Input input;
    Lines lines(file);
    lines.next();
    for (int field = 0; field < field_count;) {
        const std::optional<std::string_view> line = lines.next();
        if (!line) {
            problems.error(lines.place(), "the file ends after {} of miniMD's {} settings", field,
                           field_count);
            break;
        }
        const Record record(*line, lines.place(), problems);
        if (record.size() == 0) continue;
        // Early versions have no line for epsilon and sigma.
        if (field == parameter_field && record.size() > 2 && to_integer(record.word(2))) ++field;
        try {
            read_field(field++, record, input);
        } catch (const BadLine& bad) {
            const std::string units = lower_case(record.word(0));
            if (field == 1 && units != "metal") {
                problems.error(lines.place(), "{}; a deck is a folder or a miniMD input file",
                               bad.message);
                break;
            }
            problems.error(lines.place(), "{}", bad.message);
        }
    }
    return input;
}

/// miniMD seeds the minimal standard generator with the number of the lattice point, and takes
/// every sixth value.
Vec3 random_velocity(int point) {
    std::minstd_rand0 generator(point);
    Vec3 velocity;
    for (int axis = 0; axis < 3; ++axis) {
        generator.discard(5);
        velocity[axis] = static_cast<double>(generator()) / std::minstd_rand0::modulus;
    }
    return velocity;
}

void set_temperature(std::vector<Vec3>& velocities, double temperature) {
    const double count = size_of(velocities);
    Vec3 sum;
    for (const Vec3 velocity : velocities) sum += velocity;
    double twice_kinetic = 0;
    for (Vec3& velocity : velocities) {
        velocity -= sum / count;
        twice_kinetic += dot(velocity, velocity);
    }
    const double factor = std::sqrt(temperature * (3 * count - 3) / twice_kinetic);
    for (Vec3& velocity : velocities) velocity *= factor;
}

void fill_lattice(const Input& input, double cell, State& state) {
    const auto [nx, ny, nz] = input.cells;
    int point = 0;
    for (int z = 0; z < 2 * nz; ++z) {
        for (int y = 0; y < 2 * ny; ++y) {
            for (int x = 0; x < 2 * nx; ++x) {
                ++point;
                if ((x + y + z) % 2 != 0) continue;
                state.positions.push_back(cell * Vec3{0.5 * x, 0.5 * y, 0.5 * z});
                state.velocities.push_back(random_velocity(point));
            }
        }
    }
    set_temperature(state.velocities, input.temperature);
}

System system_of(const Input& input, int atoms) {
    const double sigma6 = std::pow(input.sigma, 6);
    System system{.title = "miniMD Lennard-Jones fluid"};
    system.molecule_types = {{.name = "LJ", .atoms = {{"LJ", "LJ", 1, 0, 0, 1}}}};
    system.molecule_types[0].exclusions.resize(1);
    system.blocks = {{0, atoms}};
    system.lennard_jones = {1, {{4 * input.epsilon * sigma6, 4 * input.epsilon * square(sigma6)}}};
    return system;
}

Settings settings_of(const Input& input) {
    Settings settings;
    settings.reduced_units = true;
    settings.integrator = Integrator::velocity_verlet;
    settings.time_step = input.time_step;
    settings.steps = input.steps;
    settings.coulomb.cutoff = input.cutoff;
    settings.van_der_waals = {.modifier = Modifier::none, .cutoff = input.cutoff};
    settings.pair_list = {-1, -1, input.cutoff + input.skin, input.search_interval};
    // The total momentum stays zero. COM removal is on only to give miniMD's 3N - 3 degrees of
    // freedom.
    const int interval = input.table_interval > 0 ? input.table_interval : std::max(input.steps, 1);
    settings.motion_removal_interval = interval;
    settings.output = {
        .log_interval = interval, .measure_interval = interval, .energy_interval = interval};
    return settings;
}

}  // namespace

Deck read_minimd(const TextFile& file, Problems& problems) {
    const long errors = problems.error_count();
    const Input input = read_input(file, problems);
    if (problems.error_count() > errors) return {};
    Deck deck{.settings = settings_of(input)};
    const double cell = std::cbrt(atoms_per_cell / input.density);
    const auto [nx, ny, nz] = input.cells;
    deck.state.box = Box::rectangular(cell * nx, cell * ny, cell * nz);
    if (deck.settings.pair_list.radius >= deck.state.box.longest_cutoff()) {
        problems.error(input.cutoff_place,
                       "the cut-off and skin must be below half the box, {:.4g}",
                       deck.state.box.longest_cutoff());
        return {};
    }
    fill_lattice(input, cell, deck.state);
    deck.system = system_of(input, size_of(deck.state.positions));
    return deck;
}

}  // namespace tessera::deck
