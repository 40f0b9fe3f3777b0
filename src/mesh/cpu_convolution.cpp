#include "mesh/convolution.h"
#include "mesh/transform_tables.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

class CpuConvolution : public Convolution {
public:
    CpuConvolution(const domain::Domain& domain, const GridSource& grid_source,
                   const TransformShape& shape, std::size_t rows)
        : domain_(domain),
          grid_source_(grid_source),
          program_(domain.device.compile("mesh/cpu/convolution.cl",
                                         transform_constants(grid_source, shape))),
          twiddles_(domain.device, twiddles_of(shape)),
          modes_(domain.device, modes_of(grid_source, shape)),
          influences_(domain.device, rows * grid_source.grid.pitch() * grid_source.grid.points[2]),
          influence_boxes_(domain.device, 3 * rows) {}

    void add_forward(gpu::Plan& plan, const Grid& planes) const override {
        plan.launch(Phase::fft, program_->kernel("forward_planes"),
                    planes.size() / grid_source_.grid.plane_floats(),
                    {{"grid", planes}, {"twiddles", twiddles_}});
    }

    void add_solve(gpu::Plan& plan, const Grid& columns, Range rows,
                   const StepWorkload& workload) const override {
        domain_.launch(plan, Phase::solve, program_->kernel("convolve_sheets"), rows.count,
                       {{"grid", columns},
                        {"twiddles", twiddles_},
                        {"modes", modes_},
                        {"influences", influences_},
                        {"influence_boxes", influence_boxes_},
                        {"sums", domain_.potential_sums},
                        {"first_row", rows.first},
                        {"beta", static_cast<float>(grid_source_.beta)},
                        {"prefactor", static_cast<float>(grid_source_.prefactor)},
                        {"with_virial", int{workload.virial}},
                        {"with_energy", int{workload.energies}}});
    }

    void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const override {
        plan.launch(Phase::fft, program_->kernel("backward_planes"),
                    planes.size() / grid_source_.grid.plane_floats(),
                    {{"grid", planes},
                     {"potential", potential},
                     {"twiddles", twiddles_},
                     {"clears", int{planes.memory() != potential.memory()}}});
    }

private:
    const domain::Domain& domain_;
    GridSource grid_source_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<float2> twiddles_, modes_;
    gpu::Buffer<float> influences_;
    gpu::Buffer<float4> influence_boxes_;
};

}  // namespace

std::unique_ptr<Convolution> make_cpu_convolution(const domain::Domain& domain,
                                                  const GridSource& grid_source,
                                                  const TransformShape& shape, int rows) {
    return std::make_unique<CpuConvolution>(domain, grid_source, shape, rows);
}

}  // namespace tessera::mesh
