#include "output/h5md_frames.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "output/hdf5_file.h"

namespace tessera::output {
namespace {

using UnitFactors = std::map<std::string, double>;

/// Data without a unit is in nm and ps.
double factor_of(const hdf5::Object& dataset, const UnitFactors& factors) {
    const std::string unit = dataset.text_attribute("unit");
    if (unit.empty()) return 1;
    if (!factors.contains(unit)) throw InputError(format("the unit '{}' is not known", unit));
    return factors.at(unit);
}

double nanometres_in(const hdf5::Object& dataset) {
    return factor_of(dataset, {{"nm", 1}, {"Angstrom", 0.1}, {"angstrom", 0.1}, {"A", 0.1}});
}

double picoseconds_in(const hdf5::Object& dataset) {
    return factor_of(dataset, {{"ps", 1}, {"fs", 1e-3}, {"ns", 1e3}});
}

/// The steps or times of an element: one for each frame, or a fixed increment after an offset.
class Clock {
public:
    explicit Clock(hdf5::Object dataset) : dataset_(std::move(dataset)), shape_(dataset_.shape()) {
        if (shape_.size() > 1) throw InputError("its steps or times are no list of numbers");
    }

    const hdf5::Object& dataset() const { return dataset_; }
    std::size_t frames() const {
        return shape_.empty() ? std::numeric_limits<std::size_t>::max() : shape_[0];
    }

    double at(std::size_t frame) const {
        if (!shape_.empty()) return dataset_.read_row(frame).at(0);
        return dataset_.number_attribute("offset").value_or(0) +
               static_cast<double>(frame) * dataset_.read_scalar<double>(".");
    }

private:
    hdf5::Object dataset_;
    hdf5::Shape shape_;
};

hdf5::Object particles_in(const hdf5::Object& root) {
    if (!root.has("particles")) throw InputError("it has no particles");
    const hdf5::Object all = root.open("particles");
    for (const std::string& name :
         all.has("system") ? std::vector<std::string>{"system"} : all.members()) {
        if (all.open(name).has("position")) return all.open(name);
    }
    throw InputError("it has no positions");
}

/// The box of each frame: three lengths or three vectors, fixed or with steps of their own.
class Edges {
public:
    explicit Edges(const hdf5::Object& edges)
        : values_(edges.is_group() ? edges.open("value") : edges),
          nanometres_(nanometres_in(values_)) {
        hdf5::Shape shape = values_.shape();
        if (edges.is_group() && !shape.empty()) {
            steps_.emplace(edges.open("step"));
            rows_ = std::min(shape[0], steps_->frames());
            shape.erase(shape.begin());
        }
        if (shape != hdf5::Shape{3} && shape != hdf5::Shape{3, 3})
            throw InputError("its box has neither three lengths nor three vectors");
    }

    /// Frames must be asked for in order.
    std::optional<Box> at(double step) {
        while (steps_ && row_ < rows_ && steps_->at(row_) < step) ++row_;
        if (steps_ && row_ == rows_) throw FrameCutShort();
        if (steps_ && steps_->at(row_) != step) return std::nullopt;
        std::vector<double> v = steps_ ? values_.read_row(row_++) : values_.read<double>(".");
        for (double& value : v) value *= nanometres_;
        if (v.size() == 3) return Box::rectangular(v[0], v[1], v[2]);
        return Box{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}};
    }

private:
    hdf5::Object values_;
    double nanometres_;
    std::optional<Clock> steps_;
    std::size_t row_ = 0, rows_ = 0;
};

class H5mdFrames final : public FrameSource {
public:
    H5mdFrames(const std::filesystem::path& path, int atoms)
        : root_(hdf5::Object::open_file(path, false)),
          particles_(particles_in(root_)),
          positions_(particles_.open("position/value")),
          nanometres_(nanometres_in(positions_)),
          steps_(particles_.open("position/step")) {
        const hdf5::Shape shape = positions_.shape();
        if (shape.size() != 3 || shape[2] != 3)
            throw InputError("its positions are not by frame, atom and three axes");
        require_atoms(static_cast<std::int64_t>(shape[1]), atoms);
        frames_ = shape[0];
        if (particles_.has("position/time")) times_.emplace(particles_.open("position/time"));
        if (times_) picoseconds_ = picoseconds_in(times_->dataset());
        if (particles_.has("box") && particles_.has("box/edges"))
            edges_.emplace(particles_.open("box/edges"));
    }

    // HDF5 serves one thread at a time, so the work is all here.
    Decode next() override {
        constexpr double largest_step = 0x1p62;
        if (frame_ == frames_) return {};
        if (frame_ >= steps_.frames() || (times_ && frame_ >= times_->frames()))
            throw FrameCutShort();
        const double step = steps_.at(frame_);
        if (!(std::abs(step) < largest_step)) throw InputError("its step is out of range");
        StoredFrame frame{.step = std::llround(step)};
        if (times_) frame.time = picoseconds_ * times_->at(frame_);
        if (edges_) frame.box = edges_->at(step);
        const std::vector<double> v = positions_.read_row(frame_++);
        for (std::size_t first = 0; first < v.size(); first += 3)
            frame.positions.push_back(nanometres_ * Vec3{v[first], v[first + 1], v[first + 2]});
        return [frame = std::move(frame)]() mutable { return std::move(frame); };
    }

    double share_passed() const override {
        return share_of(static_cast<std::int64_t>(frame_), static_cast<std::int64_t>(frames_));
    }

private:
    hdf5::Object root_, particles_, positions_;
    double nanometres_, picoseconds_ = 1;
    Clock steps_;
    std::optional<Clock> times_;
    std::optional<Edges> edges_;
    std::size_t frame_ = 0, frames_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> h5md_frames(const std::filesystem::path& path, int atoms) {
    return std::make_unique<H5mdFrames>(path, atoms);
}

}  // namespace tessera::output
