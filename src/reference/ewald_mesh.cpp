#include "reference/ewald_mesh.h"

#include <fftw3.h>

#include <mutex>
#include <stdexcept>

#include "kernels/host_dialect.h"
#include "model/nonbonded.h"
#include "model/oversized_mesh.h"
#include "support/arithmetic.h"

#include "kernels/formulas/influence.h"

namespace tessera::reference {
namespace {

constexpr int highest_order = 12;

/// The gradients of the three fractional coordinates.
Matrix3 reciprocal_vectors(const Box& box) {
    return (1 / box.volume()) *
           Matrix3{cross(box.b, box.c), cross(box.c, box.a), cross(box.a, box.b)};
}

Vec3 combination(const Matrix3& vectors, Vec3 amounts) {
    return amounts.x * vectors[0] + amounts.y * vectors[1] + amounts.z * vectors[2];
}

/// For a grid and its spectrum.
void check_room(const std::array<int, 3>& points) {
    const auto [nx, ny, nz] = points;
    const double bytes = sizeof(double) * (2.0 * nz + 2) * ny * nx, room = available_host_bytes();
    if (bytes > room)
        refuse_oversized_mesh(points, bytes, format("the host can give {}", memory_text(room)));
}

/// FFTW makes and destroys plans in one thread at a time.
std::mutex planner_mutex;

void destroy_plan(fftw_plan plan) {
    const std::lock_guard lock(planner_mutex);
    fftw_destroy_plan(plan);
}

}  // namespace

EwaldMesh::EwaldMesh(EnergyTerm term, const Settings& settings, std::vector<double> charges)
    : term_(term),
      points_(settings.mesh.grid),
      order_(settings.mesh.order),
      slab_(settings.slab),
      window_(order_, settings.mesh.window_bandwidth),
      charges_(std::move(charges)),
      forward_(nullptr, destroy_plan),
      backward_(nullptr, destroy_plan) {
    if (order_ < 3 || order_ > highest_order || std::ranges::min(points_) < order_) {
        throw std::invalid_argument("PME needs an order from 3 to 12, and as many grid points");
    }
    check_room(points_);
    const NonbondedConstants constants(settings);
    const bool coulomb = term == energy_term::coulomb_reciprocal;
    beta_ = coulomb ? constants.beta : constants.lj_beta;
    prefactor_ = coulomb ? constants.coulomb_prefactor : 1;
    if (coulomb && constants.prolate) {
        prolate_spectrum_ = constants.prolate->spectrum_polynomial();
        highest_m2_ = constants.prolate->highest_m2();
    }
    for (int axis = 0; axis < 3; ++axis) moduli_[axis] = window_.moduli(points_[axis]);

    const auto [nx, ny, nz] = points_;
    const std::size_t rows = static_cast<std::size_t>(nx) * ny;
    grid_.resize(rows * nz);
    spectrum_.resize(rows * (nz / 2 + 1));
    auto* spectrum = reinterpret_cast<fftw_complex*>(spectrum_.data());
    const std::lock_guard lock(planner_mutex);
    forward_.reset(fftw_plan_dft_r2c_3d(nx, ny, nz, grid_.data(), spectrum, FFTW_ESTIMATE));
    backward_.reset(fftw_plan_dft_c2r_3d(nx, ny, nz, spectrum, grid_.data(), FFTW_ESTIMATE));
}

template <class Visit>
void EwaldMesh::for_each_point(Vec3 fraction, Visit visit) {
    double weight[3][highest_order], slope[3][highest_order];
    std::size_t index[3][highest_order];
    for (int axis = 0; axis < 3; ++axis) {
        const double u = (fraction[axis] - std::floor(fraction[axis])) * points_[axis];
        const int first = static_cast<int>(u);
        window_.weights_at(u - first, weight[axis], slope[axis]);
        for (int k = 0; k < order_; ++k) {
            index[axis][k] = (first + k) % points_[axis];
            slope[axis][k] *= points_[axis];
        }
    }
    for (int x = 0; x < order_; ++x) {
        for (int y = 0; y < order_; ++y) {
            double* row = &grid_[(index[0][x] * points_[1] + index[1][y]) * points_[2]];
            const double in_plane = weight[0][x] * weight[1][y];
            for (int z = 0; z < order_; ++z) {
                visit(row[index[2][z]], in_plane * weight[2][z],
                      Vec3{slope[0][x] * weight[1][y] * weight[2][z],
                           weight[0][x] * slope[1][y] * weight[2][z], in_plane * slope[2][z]});
            }
        }
    }
}

void EwaldMesh::solve(Potential& potential, const Box& box) {
    const Matrix3 reciprocal = reciprocal_vectors(box);
    const auto gaussian =
        term_ == energy_term::coulomb_reciprocal ? coulomb_influence : dispersion_influence;
    const auto influence_at = [&](double m2, double scale) {
        if (prolate_spectrum_.empty()) return gaussian(m2, beta_, scale);
        return prolate_influence(m2, prolate_spectrum_.data(), size_of(prolate_spectrum_),
                                 highest_m2_, scale);
    };
    const auto [nx, ny, nz] = points_;
    double energy = 0;
    auto amplitude = spectrum_.begin();
    for (int x = 0; x < nx; ++x) {
        for (int y = 0; y < ny; ++y) {
            for (int z = 0; 2 * z <= nz; ++z, ++amplitude) {
                const Vec3 m = signed_frequency(x, nx) * reciprocal[0] +
                               signed_frequency(y, ny) * reciprocal[1] + z * reciprocal[2];
                const double moduli = moduli_[0][x] * moduli_[1][y] * moduli_[2][z];
                const Influence influence =
                    influence_at(dot(m, m), prefactor_ / (box.volume() * moduli));
                const int copies = z == 0 || 2 * z == nz ? 1 : 2;
                const double power = copies * std::norm(*amplitude);
                energy += 0.5 * influence.value * power;
                potential.virial += outer(0.25 * influence.virial_factor * power * m, m);
                *amplitude *= influence.value;
            }
        }
    }
    potential.energies[term_] += energy;
    for (int axis = 0; axis < 3; ++axis) potential.virial[axis][axis] -= 0.5 * energy;
}

void EwaldMesh::add_to(Evaluation& result, const State& state) {
    const Box cell = slab_.mesh_cell(state.box);
    std::ranges::fill(grid_, 0.0);
    for (int atom = 0; atom < size_of(charges_); ++atom) {
        const double charge = charges_[atom];
        if (charge == 0) continue;
        for_each_point(cell.fractional(state.positions[atom]),
                       [&](double& value, double weight, Vec3) { value += charge * weight; });
    }

    fftw_execute(forward_.get());
    solve(result.potential, cell);
    fftw_execute(backward_.get());

    const Matrix3 reciprocal = reciprocal_vectors(cell);
    for (int atom = 0; atom < size_of(charges_); ++atom) {
        if (charges_[atom] == 0) continue;
        Vec3 gradient;
        for_each_point(cell.fractional(state.positions[atom]),
                       [&](double value, double, Vec3 slope) { gradient += value * slope; });
        result.forces[atom] -= charges_[atom] * combination(reciprocal, gradient);
    }
}

}  // namespace tessera::reference
