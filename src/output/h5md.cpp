#include "output/h5md.h"

#include <stdexcept>

#include "output/process.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr int small_rows_per_chunk = 256;

std::vector<float> in_single_precision(std::span<const Vec3> vectors) {
    std::vector<float> values;
    values.reserve(3 * vectors.size());
    for (const Vec3& vector : vectors) {
        for (int axis = 0; axis < 3; ++axis) values.push_back(static_cast<float>(vector[axis]));
    }
    return values;
}

void lay_out(const hdf5::Object& root, const H5md::Contents& contents) {
    root.create_group("h5md").set_integers("version", {1, 1});
    root.create_group("h5md/author").set_texts("name", {"N/A"});
    const hdf5::Object creator = root.create_group("h5md/creator");
    creator.set_texts("name", {"Tessera"});
    creator.set_texts("version", {version()});
    const hdf5::Object units = root.create_group("h5md/modules/units");
    units.set_integers("version", {1, 0});
    units.set_texts("system", {"SI"});

    const hdf5::Object system = root.create_group("particles/system");
    root.soft_link("particles/trajectory", "/particles/system");  // where MDAnalysis looks
    const hdf5::Object box = system.create_group("box");
    box.set_integers("dimension", {3});
    box.set_texts("boundary",
                  {"periodic", "periodic", contents.is_periodic_in_z ? "periodic" : "none"});
    box.create_series<std::int64_t>("edges/step", {}, small_rows_per_chunk);
    box.create_series<double>("edges/time", {}, small_rows_per_chunk).set_texts("unit", {"ps"});
    box.create_series<float>("edges/value", {3, 3}, small_rows_per_chunk).set_texts("unit", {"nm"});

    const auto add = [&](const std::string& element, const char* unit) {
        const hdf5::Shape row = {static_cast<std::size_t>(contents.atoms), 3};
        system.create_series<float>(element + "/value", row, 1).set_texts("unit", {unit});
        system.hard_link(element + "/step", "box/edges/step");
        system.hard_link(element + "/time", "box/edges/time");
    };
    add("position", "nm");
    if (contents.velocities) add("velocity", "nm ps-1");
    if (contents.forces) add("force", "kJ mol-1 nm-1");
    root.flush();
}

std::runtime_error write_failure(const std::filesystem::path& path, const std::exception& cause) {
    return std::runtime_error(format("cannot write {}: {}", path.string(), cause.what()));
}

}  // namespace

H5md::H5md(const std::filesystem::path& path, const Contents& contents,
           const OutputPosition* position)
    : file_(path, File::Mode::write), contents_(contents) {
    try {
        if (position) {
            root_ = hdf5::Object::open_file(path, true);
            mutable_ranges_ = position->mutable_ranges;
            sorted_bytes_ = position->length;
        } else {
            root_ = hdf5::Object::create_file(path);
            lay_out(*root_, contents);
        }
    } catch (const std::runtime_error& error) {
        throw write_failure(path, error);
    }
}

void H5md::append(const Frame& frame) try {
    append_per_atom("position", frame.positions);
    if (contents_.velocities) append_per_atom("velocity", frame.velocities);
    if (contents_.forces) append_per_atom("force", frame.forces);
    const hdf5::Object edges = root_->open("particles/system/box/edges");
    const Matrix3 vectors = {frame.box.a, frame.box.b, frame.box.c};
    edges.open("value").append(in_single_precision(vectors).data());
    edges.open("step").append(&frame.step);
    edges.open("time").append(&frame.time);
    root_->flush();
} catch (const std::runtime_error& error) {
    throw write_failure(file_.path(), error);
}

void H5md::append_per_atom(const char* element, std::span<const Vec3> vectors) {
    std::vector<float> values = in_single_precision(vectors);
    values.resize(3 * static_cast<std::size_t>(contents_.atoms));
    const std::int64_t start = root_->allocated_bytes();
    root_->open(format("particles/system/{}/value", element)).append(values.data());

    // HDF5 puts a new chunk at the end of the file, unless it is small enough to fill a hole.
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(float));
    if (file_.read(start, std::ssize(bytes)) != bytes) return;
    count_as_mutable_up_to(start);
    sorted_bytes_ = start + std::ssize(bytes);
}

void H5md::count_as_mutable_up_to(std::int64_t end) {
    if (end <= sorted_bytes_) return;
    mutable_ranges_.push_back({sorted_bytes_, end - sorted_bytes_});
    sorted_bytes_ = end;
}

OutputPosition H5md::output_position() {
    count_as_mutable_up_to(file_.size());
    return position_of(file_, mutable_ranges_);
}

}  // namespace tessera::output
