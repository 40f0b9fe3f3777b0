#include "mesh/convolution.h"
#include "mesh/transform_tables.h"
#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

gpu::Constants constants_of(const domain::Domain& domain, const GridSource& grid_source,
                            const TransformShape& shape) {
    return transform_constants(grid_source, shape)
        .set("COLUMNS", shape.columns)
        .set("ROW_THREADS", shape.row_threads)
        .set("ROW_GROUPS", resident_groups(shape.row_threads, shape.row_registers))
        .set("COLUMN_GROUPS", resident_groups(shape.column_threads, shape.column_registers))
        .set("COLUMN_THREADS", shape.column_threads)
        .set("FIXED_POINT_GRID", has_fixed_point_grid(domain));
}

class GpuConvolution : public Convolution {
public:
    GpuConvolution(const domain::Domain& domain, const GridSource& grid_source,
                   const TransformShape& shape)
        : domain_(domain),
          grid_source_(grid_source),
          shape_(shape),
          program_(domain.device.compile("mesh/convolution.cl",
                                         constants_of(domain, grid_source, shape))),
          twiddles_(domain.device, twiddles_of(shape)),
          modes_(domain.device, modes_of(grid_source, shape)) {}

    void add_forward(gpu::Plan& plan, const Grid& planes) const override {
        plan.launch(Phase::fft, program_->kernel("forward_rows"), row_work_items(planes),
                    {{"grid", planes},
                     {"twiddles", twiddles_},
                     {"fixed_point_unit", grid_source_.fixed_point_unit}});
        add_middle_of_y(plan, "forward_middle", planes);
    }

    void add_solve(gpu::Plan& plan, const Grid& columns, Range rows,
                   const StepWorkload& workload) const override {
        std::vector<gpu::Argument> arguments = {
            {"grid", columns},
            {"twiddles", twiddles_},
            {"modes", modes_},

            {"first_row", rows.first},
            {"rows", rows.count},
            {"beta", static_cast<float>(grid_source_.beta)},
            {"prefactor", static_cast<float>(grid_source_.prefactor)}};
        const bool with_sums = workload.virial;
        if (with_sums) {
            arguments.emplace_back("sums", domain_.potential_sums);
            arguments.emplace_back("with_energy", int{workload.energies});
        }
        const auto kernel =
            program_->kernel(with_sums ? "convolve_columns_with_sums" : "convolve_columns");
        const std::size_t along_x = divide_up(grid_source_.grid.points[0] / 2 + 1, shape_.columns);
        const std::size_t groups = along_x * (rows.count / shape_.radices[1][2]);
        domain_.launch(plan, Phase::solve, kernel, groups * kernel->group_size, arguments);
    }

    void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const override {
        add_middle_of_y(plan, "backward_middle", planes);
        plan.launch(Phase::fft, program_->kernel("backward_rows"), row_work_items(planes),
                    {{"grid", planes},
                     {"potential", potential},
                     {"twiddles", twiddles_},
                     {"clears", int{planes.memory() != potential.memory()}}});
    }

private:
    std::size_t row_work_items(const Grid& planes) const {
        return planes.size() / grid_source_.grid.row_floats() / shape_.radices[1][0] *
               shape_.row_threads;
    }

    void add_middle_of_y(gpu::Plan& plan, std::string_view kernel, const Grid& planes) const {
        const int radix = shape_.radices[1][1];
        if (radix == 1) return;
        const auto count = static_cast<int>(planes.size() / grid_source_.grid.plane_floats());
        plan.launch(Phase::fft, program_->kernel(kernel), planes.size() / 2 / radix,
                    {{"grid", planes}, {"twiddles", twiddles_}, {"planes", count}});
    }

    const domain::Domain& domain_;
    GridSource grid_source_;
    TransformShape shape_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<float2> twiddles_, modes_;
};

}  // namespace

std::unique_ptr<Convolution> make_gpu_convolution(const domain::Domain& domain,
                                                  const GridSource& grid_source,
                                                  const TransformShape& shape) {
    return std::make_unique<GpuConvolution>(domain, grid_source, shape);
}

}  // namespace tessera::mesh
