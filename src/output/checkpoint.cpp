#include "output/checkpoint.h"

#include <cstdlib>
#include <span>

#include "output/hdf5_file.h"
#include "output/process.h"
#include "support/format.h"

namespace tessera::output {
namespace {

using hdf5::Object;

constexpr int format_version = 2;

// The label is HDF5's user block. It is checked before the library reads a byte, since damaged
// metadata can crash it.
constexpr int label_bytes = 512;
constexpr std::string_view label_opening = "Tessera checkpoint\nformat ";

std::string label_for(int version, std::string_view body) {
    std::string label = format("{}{}\nbytes {}\ncrc32 {:08x}\n", label_opening, version,
                               body.size(), checksum(body));
    label.resize(label_bytes);
    return label;
}

void verify(std::string_view bytes, const std::string& name) {
    const std::string label(bytes.substr(0, label_bytes));
    if (!label.starts_with(label_opening))
        throw DamagedCheckpoint(format("{} is damaged, or is no checkpoint of Tessera's", name));
    const auto version = static_cast<int>(std::strtol(&label[label_opening.size()], nullptr, 10));
    if (version < 1 || label != label_for(version, bytes.substr(label.size())))
        throw DamagedCheckpoint(format("{} is damaged: its length or its checksum is wrong", name));
    if (version > format_version) {
        throw InputError(format("{} has checkpoint format {}; this Tessera reads up to format {}",
                                name, version, format_version));
    }
}

void write_vectors(const Object& group, const char* name, std::span<const Vec3> vectors) {
    static_assert(sizeof(Vec3) == 3 * sizeof(double));
    group.write(name, reinterpret_cast<const double*>(vectors.data()), {vectors.size(), 3});
}

std::vector<Vec3> read_vectors(const Object& group, const char* name) {
    const std::vector<double> values = group.read<double>(name);
    std::vector<Vec3> vectors(values.size() / 3);
    for (std::size_t row = 0; row < vectors.size(); ++row) {
        vectors[row] = {values[3 * row], values[3 * row + 1], values[3 * row + 2]};
    }
    return vectors;
}

void write_box(const Object& group, const char* name, const Box& box) {
    write_vectors(group, name, Matrix3{box.a, box.b, box.c});
}

template <class ThreeRows>
ThreeRows read_rows(const Object& group, const char* name) {
    const std::vector<Vec3> rows = read_vectors(group, name);
    return {rows.at(0), rows.at(1), rows.at(2)};
}

void write_names_and_values(const Object& group, const ParameterValues& parameters) {
    std::vector<std::string> names;
    std::vector<double> values;
    for (const auto& [name, value] : parameters) {
        names.push_back(name);
        values.push_back(value);
    }
    group.write_texts("names", names);
    group.write("values", values.data(), {values.size()});
}

/// Format 1 has none of these.
void write_extensions(const Object& group, const State& state) {
    write_vectors(group, "list_edges", {&state.lists.edges, 1});
    group.write_scalar("list_strain_rate", state.lists.strain_rate);
    group.write_scalar("list_step", state.lists.chosen_at);
    if (!state.parameters.empty())
        write_names_and_values(group.create_group("parameters"), state.parameters);
    for (const auto& [name, values] : state.forces)
        group.write("forces/" + name, values.data(), {values.size()});
    if (state.is_visited) group.write_scalar<std::int64_t>("visited", 1);
}

void read_extensions(const Object& group, State& state) {
    state.lists.edges = state.lists.box.diagonal();
    if (group.has("list_edges")) {
        state.lists.edges = read_vectors(group, "list_edges").at(0);
        state.lists.strain_rate = group.read_scalar<double>("list_strain_rate");
        state.lists.chosen_at = group.read_scalar<std::int64_t>("list_step");
    }
    if (group.has("parameters")) {
        const std::vector<double> values = group.read<double>("parameters/values");
        std::size_t row = 0;
        for (const std::string& name : group.read_texts("parameters/names"))
            state.parameters[name] = values.at(row++);
    }
    if (group.has("forces")) {
        for (const std::string& name : group.open("forces").members())
            state.forces[name] = group.read<double>("forces/" + name);
    }
    state.is_visited = group.has("visited");
}

void write_state(const Object& group, const State& state) {
    group.write_scalar("step", state.step);
    group.write_scalar("seed", state.seed);
    write_box(group, "box", state.box);
    write_vectors(group, "positions", state.positions);
    write_vectors(group, "velocities", state.velocities);
    const std::vector<double>& chain = state.coupling.chain_velocities;
    group.write("chain_velocities", chain.data(), {chain.size()});
    if (const std::vector<double>& moved = state.coupling.chain_positions; !moved.empty())
        group.write("chain_positions", moved.data(), {moved.size()});
    write_vectors(group, "box_velocity", state.coupling.box_velocity);
    group.write_scalar("bath_energy", state.coupling.bath_energy);
    write_box(group, "start_box", state.lists.box);
    group.write_scalar("start_temperature", state.lists.temperature);
    group.write_scalar("start_density", state.lists.density);
    write_extensions(group, state);
}

State read_state(const Object& group) {
    State state = {.step = group.read_scalar<std::int64_t>("step"),
                   .seed = group.read_scalar<std::uint64_t>("seed"),
                   .box = read_rows<Box>(group, "box"),
                   .positions = read_vectors(group, "positions"),
                   .velocities = read_vectors(group, "velocities"),
                   .coupling = {.chain_velocities = group.read<double>("chain_velocities"),
                                .box_velocity = read_rows<Matrix3>(group, "box_velocity"),
                                .bath_energy = group.read_scalar<double>("bath_energy"),
                                .chain_positions = group.has("chain_positions")
                                                       ? group.read<double>("chain_positions")
                                                       : std::vector<double>{}},
                   .lists = {.box = read_rows<Box>(group, "start_box"),
                             .temperature = group.read_scalar<double>("start_temperature"),
                             .density = group.read_scalar<double>("start_density")}};
    read_extensions(group, state);
    return state;
}

constexpr std::size_t moment_columns = 5;

void write_moments(const Object& group, const char* name, const std::vector<Moments>& list) {
    std::vector<double> table;
    for (const Moments& row : list) {
        for (const double value :
             {static_cast<double>(row.count), row.mean, row.squared_deviations, row.min, row.max}) {
            table.push_back(value);
        }
    }
    group.write(name, table.data(), {list.size(), moment_columns});
}

std::vector<Moments> read_moments(const Object& group, const char* name) {
    const std::vector<double> table = group.read<double>(name);
    std::vector<Moments> list;
    for (std::size_t start = 0; start + moment_columns <= table.size(); start += moment_columns) {
        const double* row = &table[start];
        list.push_back({static_cast<std::int64_t>(row[0]), row[1], row[2], row[3], row[4]});
    }
    return list;
}

void write_statistics(const Object& group, const Statistics& statistics) {
    group.write_texts("names", statistics.names);
    write_moments(group, "whole_run", statistics.whole_run);
    write_moments(group, "since_frame", statistics.since_frame);
    group.write_scalar("frame_step", statistics.frame_step);
    const Trend& trend = statistics.conserved_energy;
    write_moments(group, "drift_moments", {trend.time, trend.value});
    group.write_scalar("drift_co_deviations", trend.co_deviations);
}

Statistics read_statistics(const Object& group) {
    const std::vector<Moments> drift = read_moments(group, "drift_moments");
    return {.names = group.read_texts("names"),
            .whole_run = read_moments(group, "whole_run"),
            .since_frame = read_moments(group, "since_frame"),
            .frame_step = group.read_scalar<std::int64_t>("frame_step"),
            .conserved_energy = {drift.at(0), drift.at(1),
                                 group.read_scalar<double>("drift_co_deviations")}};
}

void write_fingerprint(const Object& group, const Fingerprint& fingerprint) {
    std::vector<std::string> names, values;
    for (const auto& [name, value] : fingerprint) {
        names.push_back(name);
        values.push_back(value);
    }
    group.write_texts("names", names);
    group.write_texts("values", values);
}

Fingerprint read_fingerprint(const Object& group) {
    const std::vector<std::string> values = group.read_texts("values");
    Fingerprint fingerprint;
    std::size_t row = 0;
    for (const std::string& name : group.read_texts("names")) fingerprint[name] = values.at(row++);
    return fingerprint;
}

void write_positions(const Object& outputs, const std::vector<OutputPosition>& positions) {
    static_assert(sizeof(ByteRange) == 2 * sizeof(std::int64_t));
    for (const OutputPosition& position : positions) {
        const std::string& suffix = position.suffix;
        const Object group = outputs.create_group(suffix.substr(suffix.starts_with('.') ? 1 : 0));
        group.write_scalar("length", position.length);
        group.write_scalar<std::int64_t>("tail_crc32", position.tail_checksum);
        group.write("mutable_ranges",
                    reinterpret_cast<const std::int64_t*>(position.mutable_ranges.data()),
                    {position.mutable_ranges.size(), 2});
        group.write("mutable_bytes",
                    reinterpret_cast<const std::uint8_t*>(position.mutable_bytes.data()),
                    {position.mutable_bytes.size()});
    }
}

std::vector<OutputPosition> read_positions(const Object& outputs) {
    std::vector<OutputPosition> positions;
    for (const std::string& name : outputs.members()) {
        const Object group = outputs.open(name);
        const auto ranges = group.read<std::int64_t>("mutable_ranges");
        const auto bytes = group.read<std::uint8_t>("mutable_bytes");
        OutputPosition position{.suffix = name.starts_with('_') ? name : "." + name,
                                .length = group.read_scalar<std::int64_t>("length"),
                                .tail_checksum = static_cast<std::uint32_t>(
                                    group.read_scalar<std::int64_t>("tail_crc32")),
                                .mutable_bytes = {bytes.begin(), bytes.end()}};
        for (std::size_t start = 0; start + 1 < ranges.size(); start += 2) {
            position.mutable_ranges.push_back({ranges[start], ranges[start + 1]});
        }
        positions.push_back(std::move(position));
    }
    return positions;
}

std::string image_of(const Checkpoint& checkpoint) {
    const Object root = Object::create_in_memory();
    root.set_integers("format_version", {format_version});
    root.set_texts("creator", {"Tessera " + version()});
    write_state(root.create_group("state"), checkpoint.state);
    if (checkpoint.anchor) write_state(root.create_group("anchor"), *checkpoint.anchor);
    write_box(root, "first_box", checkpoint.first_box);
    write_fingerprint(root.create_group("fingerprint"), checkpoint.fingerprint);
    write_statistics(root.create_group("statistics"), checkpoint.statistics);
    write_positions(root.create_group("outputs"), checkpoint.outputs);
    return root.image();
}

Checkpoint checkpoint_in(const Object& root) {
    Checkpoint checkpoint{.state = read_state(root.open("state")),
                          .first_box = read_rows<Box>(root, "first_box"),
                          .fingerprint = read_fingerprint(root.open("fingerprint")),
                          .statistics = read_statistics(root.open("statistics")),
                          .outputs = read_positions(root.open("outputs"))};
    if (root.has("anchor")) checkpoint.anchor = read_state(root.open("anchor"));
    return checkpoint;
}

}  // namespace

void write_checkpoint(const Prefix& prefix, const Checkpoint& checkpoint) {
    const std::string bytes = encode_checkpoint(checkpoint);
    Draft draft(prefix.checkpoint());
    draft.file().append(bytes);
    draft.publish(prefix.previous_checkpoint());
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
    verify(File(path, File::Mode::read).read_all(), path.string());
    return checkpoint_in(Object::open_file(path, false));
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
    if (!is_finite(checkpoint.state)) {
        throw std::runtime_error(
            format("the state at step {} is not finite, so no checkpoint was made of it",
                   checkpoint.state.step));
    }
    std::string bytes = image_of(checkpoint);
    bytes.insert(0, label_for(format_version, bytes));
    return bytes;
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name) {
    verify(bytes, name);
    return checkpoint_in(Object::open_image(bytes.substr(label_bytes)));
}

bool is_finite(const State& state) {
    double sum = state.box.volume() + state.coupling.bath_energy;
    for (const auto* vectors : {&state.positions, &state.velocities}) {
        for (const Vec3& vector : *vectors) sum += dot(vector, vector);
    }
    return std::isfinite(sum);
}

}  // namespace tessera::output
