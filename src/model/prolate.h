#pragma once

#include <functional>
#include <vector>

namespace tessera {

/// The prolate spheroidal function psi of order zero, scaled to 1 at the origin. Of all functions
/// on [-1, 1] it has the least of its spectrum beyond the bandwidth c, and that spectrum has its
/// own shape: the cosine transform at y is proportional to psi(y / c).
class Prolate {
public:
    static constexpr double widest_bandwidth = 24;

    explicit Prolate(double bandwidth);

    double bandwidth() const { return bandwidth_; }

    /// Holds a little beyond 1 too, as far as first_zero().
    double operator()(double x) const;

    /// The integral of x^power psi(x) from 0 to 1.
    double moment(int power) const;

    double first_zero() const;

    /// The coefficients of 1, x^2, x^4 and so on.
    const std::vector<double>& series() const { return series_; }

private:
    double bandwidth_;
    std::vector<double> series_;
};

/// The polynomial, lowest power first, that meets a function at Chebyshev's points of [-1, 1].
/// Both ends are among them, so pieces that join stay joined.
std::vector<double> interpolating_polynomial(const std::function<double(double)>& function,
                                             int terms);

/// Ewald's splitting with a prolate function in place of the Gaussian. The mesh carries
/// Phi(r / cutoff) / r, where Phi is the integral of psi from 0, scaled to reach 1 at the cut-off.
/// So the pairs' part ends exactly there, and the mesh's needs about half as many waves along
/// each axis.
class ProlateSplitting {
public:
    ProlateSplitting(double bandwidth, double cutoff);

    double bandwidth() const { return psi_.bandwidth(); }

    /// The mesh's part of 1/r, and its -(dV/dr) / r.
    double potential(double r2) const;
    double force(double r2) const;

    /// The integral of the pairs' part over all space.
    double integral_of_remainder() const;

    /// The step in the pairs' force at the cut-off, as a share of the bare force.
    double force_jump() const;

    /// The share of a wave that the mesh carries, with the wave vector in radians per nm. It ends
    /// at its first zero, so that no energy jumps as a changing box moves waves past that end.
    double spectrum(double wave_number) const;
    double highest_wave_number() const { return highest_wave_number_; }

    // The same for prolate_influence().
    std::vector<double> spectrum_polynomial() const;
    double highest_m2() const;

private:
    Prolate psi_;
    double cutoff_;
    double area_;  // under psi, from 0 to 1
    double highest_wave_number_;
};

}  // namespace tessera
