#include "mesh/convolution.h"
#include "mesh/interpolation.h"
#include "mesh/pipeline.h"

namespace tessera::mesh {
namespace {

class WholePipeline : public Pipeline {
public:
    WholePipeline(const domain::Domain& domain, const GridSource& grid_source, const Shapes& shapes)
        : rows_{0, grid_source.grid.points[1]},
          interpolation_(domain, grid_source, shapes.brick),
          convolution_(make_convolution(domain, grid_source, shapes.transform, rows_.count)),
          grid_(domain.device, grid_source.grid.plane_floats() * grid_source.grid.points[2]),
          potential_(is_in_place() ? grid_ : gpu::Buffer<float>(domain.device, grid_.size())) {}

    void add_after_sort(gpu::Plan& plan) override { interpolation_.add_sort(plan); }

    void add_start(gpu::Plan& plan) const override {
        if (is_in_place()) plan.clear(gpu::Phase::spread, grid_.all());
        interpolation_.add_spread(plan, grid_);
    }

    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int) const override {
        convolution_->add_forward(plan, grid_);
        convolution_->add_solve(plan, grid_, rows_, workload);
        convolution_->add_backward(plan, grid_, potential_);
        interpolation_.add_gather(plan, potential_);
    }

    int rounds() const override { return 0; }
    Traffic traffic() const override { return {}; }

    std::optional<WholeGrid> whole_grid() const override {
        return WholeGrid{interpolation_.constants(), interpolation_.strengths(), potential_};
    }

private:
    /// With a second grid for the potential, the transform back clears the first and saves a
    /// launch. But two large grids do not fit the cache: on an H200, 224 x 224 x 168 goes back in
    /// 18 us in place and in 30 if not.
    bool is_in_place() const { return grid_.size() * sizeof(float) > (std::size_t{16} << 20); }

    Range rows_;
    Interpolation interpolation_;
    std::unique_ptr<Convolution> convolution_;
    gpu::Buffer<float> grid_, potential_;
};

}  // namespace

std::unique_ptr<Pipeline> make_whole_pipeline(const domain::Domain& domain,
                                              const GridSource& grid_source, const Shapes& shapes) {
    return std::make_unique<WholePipeline>(domain, grid_source, shapes);
}

}  // namespace tessera::mesh
