#include "mesh/convolution.h"

#include "model/ewald.h"

namespace tessera::mesh {
namespace {

/// The index of the frequency that the stages leave at a place.
int digit_reversed(int place, const Radices& radices) {
    const auto [first, middle, last] = radices;
    return place / (middle * last) + first * (place / last % middle + middle * (place % last));
}

void append_modes(std::vector<float2>& modes, int places, int points, int order,
                  const Radices& radices) {
    const std::vector<double> moduli = bspline_moduli(points, order);
    for (int place = 0; place < places; ++place) {
        const int index = digit_reversed(place, radices);
        const int frequency = 2 * index < points ? index : index - points;
        modes.push_back({static_cast<float>(frequency), static_cast<float>(1 / moduli[index])});
    }
}

}  // namespace

int row_multiple(const domain::Domain& domain, const TransformShape& shape) {
    return runs_gpu_shapes(domain.device.capabilities()) ? shape.radices[1][2] : 1;
}

std::unique_ptr<Convolution> make_convolution(const domain::Domain& domain, const Field& field,
                                              const TransformShape& shape, int planes, int rows) {
    return runs_gpu_shapes(domain.device.capabilities())
               ? make_kernel_convolution(domain, field, shape)
               : make_fftw_convolution(domain, field, planes, rows);
}

bool has_fixed_point_grid(const domain::Domain& domain) {
    const gpu::Capabilities& device = domain.device.capabilities();
    return runs_gpu_shapes(device) && (domain.deterministic || !device.float_atomics);
}

std::vector<float2> modes_of(const Field& field, const Radices& along_y, const Radices& along_z) {
    const auto [x, y, z] = field.grid.points;
    std::vector<float2> modes;
    append_modes(modes, x / 2 + 1, x, field.order, {x, 1, 1});
    modes.resize(field.grid.pitch());
    append_modes(modes, y, y, field.order, along_y);
    append_modes(modes, z, z, field.order, along_z);
    return modes;
}

gpu::Constants solve_constants(const Field& field, double gain) {
    const EnergyTerm term =
        field.is_dispersion ? EnergyTerm::lj_reciprocal : EnergyTerm::coulomb_reciprocal;
    return field.constants().set("SPECTRUM_GAIN", gain).set("ENERGY_TERM", static_cast<int>(term));
}

}  // namespace tessera::mesh
