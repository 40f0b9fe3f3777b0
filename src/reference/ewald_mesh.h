#pragma once

#include <array>
#include <complex>
#include <memory>
#include <vector>

#include "model/mesh_window.h"
#include "model/settings.h"
#include "model/state.h"
#include "reference/force.h"

struct fftw_plan_s;

namespace tessera::reference {

/// The reciprocal-space sum of smooth PME, for charges or for dispersion.
class EwaldMesh : public Force {
public:
    /// `term` is coulomb_reciprocal or lj_reciprocal; `charges` has one value for each atom.
    EwaldMesh(EnergyTerm term, const Settings& settings, std::vector<double> charges);

    std::vector<EnergyTerm> energy_terms() const override { return {term_}; }
    void add_to(Evaluation& result, const State& state) override;

private:
    using Transform = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan_s*)>;

    /// Calls visit(grid value, weight, its gradient by the fractional coordinates) around an atom.
    template <class Visit>
    void for_each_point(Vec3 fraction, Visit visit);
    void solve(Potential& potential, const Box& box);

    EnergyTerm term_;
    std::array<int, 3> points_;
    int order_;
    SlabSettings slab_;
    MeshWindow window_;
    double beta_ = 0;
    std::vector<double> prolate_spectrum_;  // empty with Gaussian splitting
    double highest_m2_ = 0;
    double prefactor_ = 1;
    std::vector<double> charges_;
    std::array<std::vector<double>, 3> moduli_;
    std::vector<double> grid_;
    std::vector<std::complex<double>> spectrum_;  // half of it along z
    Transform forward_, backward_;
};

}  // namespace tessera::reference
