#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "mesh/convolution.h"
#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

double angle_of(int k, int n) {
    return -2 * std::numbers::pi * k / n;
}

std::vector<double> roots_of_unity(const Extent& points) {
    std::vector<double> roots;
    for (const int n : points) {
        for (int k = 0; k < n; ++k) {
            roots.insert(roots.end(), {std::cos(angle_of(k, n)), std::sin(angle_of(k, n))});
        }
    }
    return roots;
}

/// For the first two stages of each axis, with neighbouring butterflies side by side.
std::vector<float2> twiddles_of(const TransformShape& shape) {
    std::vector<float2> twiddles;
    for (const auto& [first, middle, last] : shape.radices) {
        const int length = first * middle * last;
        for (const auto& [span, stride] :
             {std::pair{length, middle * last}, {middle * last, last}}) {
            for (int index = 0; index < length; ++index) {
                const double angle = angle_of(index / stride * (index % stride), span);
                twiddles.push_back(
                    {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
            }
        }
    }
    return twiddles;
}

gpu::Constants constants_of(const domain::Domain& domain, const Field& field,
                            const TransformShape& shape) {
    constexpr double gain_of_pairing_rows = 2;
    gpu::Constants constants = solve_constants(field, gain_of_pairing_rows);
    int largest_radix = 8;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "XYZ"[axis]);
        const auto [first, middle, last] = shape.radices[axis];
        constants.set(name + "_FIRST", first)
            .set(name + "_MIDDLE", middle)
            .set(name + "_LAST", last);
        largest_radix = std::max({largest_radix, first, middle, last});
    }
    return constants.set("LARGEST_RADIX", largest_radix)
        .set("ROOTS", roots_of_unity(field.grid.points))
        .set("COLUMNS", shape.columns)
        .set("ROW_THREADS", shape.row_threads)
        .set("COLUMN_THREADS", shape.column_threads)
        .set("FIXED_POINT_GRID", has_fixed_point_grid(domain));
}

class KernelConvolution : public Convolution {
public:
    KernelConvolution(const domain::Domain& domain, const Field& field, const TransformShape& shape)
        : domain_(domain),
          field_(field),
          shape_(shape),
          program_(
              domain.device.compile("mesh/convolution.cl", constants_of(domain, field, shape))),
          twiddles_(domain.device, twiddles_of(shape)),
          modes_(domain.device, modes_of(field, shape.radices[1], shape.radices[2])) {}

    void add_forward(gpu::Plan& plan, const Grid& planes) const override {
        plan.launch(Phase::fft, program_->kernel("forward_rows"), row_work_items(planes),
                    {{"grid", planes},
                     {"twiddles", twiddles_},
                     {"fixed_point_unit", field_.fixed_point_unit}});
        add_middle_of_y(plan, "forward_middle", planes);
    }

    void add_solve(gpu::Plan& plan, const Grid& columns, Range rows,
                   domain::Outputs outputs) const override {
        std::vector<gpu::Argument> arguments = {
            {"grid", columns},
            {"twiddles", twiddles_},
            {"modes", modes_},
            {"box", domain_.box},
            {"first_row", rows.first},
            {"rows", rows.count},
            {"beta", static_cast<float>(field_.beta)},
            {"prefactor", static_cast<float>(field_.prefactor)}};
        const bool with_sums = outputs != domain::Outputs::forces;
        if (with_sums) {
            arguments.emplace_back("sums", domain_.potential_sums);
            arguments.emplace_back("with_energy", int{outputs == domain::Outputs::energies});
        }
        const auto kernel =
            program_->kernel(with_sums ? "convolve_columns_with_sums" : "convolve_columns");
        const std::size_t along_x = divide_up(field_.grid.points[0] / 2 + 1, shape_.columns);
        const std::size_t groups = along_x * (rows.count / shape_.radices[1][2]);
        plan.launch(Phase::solve, kernel, groups * kernel->group_size, arguments);
    }

    void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const override {
        add_middle_of_y(plan, "backward_middle", planes);
        plan.launch(Phase::fft, program_->kernel("backward_rows"), row_work_items(planes),
                    {{"grid", planes}, {"potential", potential}, {"twiddles", twiddles_}});
    }

private:
    std::size_t row_work_items(const Grid& planes) const {
        return planes.size() / field_.grid.row_floats() / shape_.radices[1][0] * shape_.row_threads;
    }

    void add_middle_of_y(gpu::Plan& plan, std::string_view kernel, const Grid& planes) const {
        const int radix = shape_.radices[1][1];
        if (radix == 1) return;
        const auto count = static_cast<int>(planes.size() / field_.grid.plane_floats());
        plan.launch(Phase::fft, program_->kernel(kernel), planes.size() / 2 / radix,
                    {{"grid", planes}, {"twiddles", twiddles_}, {"planes", count}});
    }

    const domain::Domain& domain_;
    Field field_;
    TransformShape shape_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<float2> twiddles_, modes_;
};

}  // namespace

std::unique_ptr<Convolution> make_kernel_convolution(const domain::Domain& domain,
                                                     const Field& field,
                                                     const TransformShape& shape) {
    return std::make_unique<KernelConvolution>(domain, field, shape);
}

}  // namespace tessera::mesh
