#pragma once

#include <vector>

namespace tessera {

/// The beta, in 1/nm, at which erfc(beta cutoff) equals the tolerance.
double coulomb_splitting(double cutoff, double tolerance);

/// The share of r^-6 that LJ-PME leaves to the pairs, at a distance of beta r.
double dispersion_screening(double beta_r);

/// The beta, in 1/nm, at which dispersion_screening(beta cutoff) equals the tolerance.
double dispersion_splitting(double cutoff, double tolerance);

/// The squared modulus of the B-spline's discrete Fourier transform, for each of the frequencies of
/// a grid of `points`. The influence function is divided by one of these for each axis.
std::vector<double> bspline_moduli(int points, int order);

}  // namespace tessera
