#include <fftw3.h>

#include <algorithm>
#include <stdexcept>

#include "mesh/convolution.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;
using FftwPlan = std::shared_ptr<fftwf_plan_s>;

FftwPlan own(fftwf_plan plan) {
    if (plan == nullptr) throw std::runtime_error("FFTW could not plan the mesh's transform");
    return {plan, fftwf_destroy_plan};
}

class FftwConvolution : public Convolution {
public:
    FftwConvolution(const domain::Domain& domain, const Field& field, int planes, int rows)
        : domain_(domain),
          field_(field),
          solve_(domain.device.compile("mesh/solve.cl", solve_constants(field, 1))
                     ->kernel("solve_planes")),
          modes_(domain.device,
                 modes_of(field, {field.grid.points[1], 1, 1}, {field.grid.points[2], 1, 1})),
          staging_(domain.device, std::max(field.grid.plane_floats() * planes,
                                           field.grid.row_floats() * rows * field.grid.points[2])) {
        [[maybe_unused]] static const int threads_ready = fftwf_init_threads();
        // Threads cost more than they save below about this many points each.
        constexpr std::size_t points_per_thread = 1 << 16;
        const auto threads = static_cast<int>(staging_.values().size() / points_per_thread);
        fftwf_plan_with_nthreads(
            std::clamp(threads, 1, domain.device.capabilities().compute_units));
        if (planes > 0) plan_planes(planes);
        if (rows > 0) plan_columns(rows);
    }

    void add_forward(gpu::Plan& plan, const Grid& planes) const override {
        add_transform(plan, forward_planes_, planes, planes);
    }

    void add_solve(gpu::Plan& plan, const Grid& columns, Range rows,
                   domain::Outputs outputs) const override {
        add_transform(plan, forward_columns_, columns, columns);
        plan.launch(Phase::solve, solve_, field_.grid.points[2],
                    {{"grid", columns},
                     {"modes", modes_},
                     {"box", domain_.box},
                     {"sums", domain_.potential_sums},
                     {"first_row", rows.first},
                     {"rows", rows.count},
                     {"beta", static_cast<float>(field_.beta)},
                     {"prefactor", static_cast<float>(field_.prefactor)},
                     {"with_virial", int{outputs != domain::Outputs::forces}},
                     {"with_energy", int{outputs == domain::Outputs::energies}}});
        add_transform(plan, backward_columns_, columns, columns);
    }

    void add_backward(gpu::Plan& plan, const Grid& planes, const Grid& potential) const override {
        add_transform(plan, backward_planes_, planes, potential);
        plan.clear(Phase::fft, planes.all());
    }

private:
    // Estimated plans are the same in every run, as a deterministic run needs.
    static constexpr unsigned planning = FFTW_ESTIMATE;

    float* reals() const { return staging_.values().data(); }
    fftwf_complex* spectrum() const { return reinterpret_cast<fftwf_complex*>(reals()); }

    void plan_planes(int planes) {
        const auto [x, y, z] = field_.grid.points;
        const int pitch = field_.grid.pitch();
        const std::array<int, 2> size = {y, x}, real = {y, 2 * pitch}, complex = {y, pitch};
        forward_planes_ = own(fftwf_plan_many_dft_r2c(2, size.data(), planes, reals(), real.data(),
                                                      1, 2 * y * pitch, spectrum(), complex.data(),
                                                      1, y * pitch, planning));
        backward_planes_ = own(fftwf_plan_many_dft_c2r(2, size.data(), planes, spectrum(),
                                                       complex.data(), 1, y * pitch, reals(),
                                                       real.data(), 1, 2 * y * pitch, planning));
    }

    void plan_columns(int rows) {
        const int z = field_.grid.points[2], columns = rows * field_.grid.pitch();
        const auto plan = [&](int sign) {
            return own(fftwf_plan_many_dft(1, &z, columns, spectrum(), nullptr, columns, 1,
                                           spectrum(), nullptr, columns, 1, sign, planning));
        };
        forward_columns_ = plan(FFTW_FORWARD);
        backward_columns_ = plan(FFTW_BACKWARD);
    }

    void add_transform(gpu::Plan& plan, const FftwPlan& transform, const Grid& from,
                       const Grid& to) const {
        plan.download(Phase::fft, from.all(), staging_.from());
        plan.on_host(Phase::fft, [transform] { fftwf_execute(transform.get()); });
        plan.upload(Phase::fft, staging_.from(), to.all());
    }

    const domain::Domain& domain_;
    Field field_;
    std::shared_ptr<const gpu::Kernel> solve_;
    gpu::Buffer<float2> modes_;
    gpu::PinnedBuffer<float> staging_;
    FftwPlan forward_planes_, backward_planes_, forward_columns_, backward_columns_;
};

}  // namespace

std::unique_ptr<Convolution> make_fftw_convolution(const domain::Domain& domain, const Field& field,
                                                   int planes, int rows) {
    return std::make_unique<FftwConvolution>(domain, field, planes, rows);
}

}  // namespace tessera::mesh
