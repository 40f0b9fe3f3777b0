// From charges on the grid to their potential: a real Fourier transform of any size, the solve and
// the transform back, in three launches. Rows of the grid are PITCH complex numbers apart.

#include "kernels/mesh/columns.h"
#include "kernels/mesh/planes.h"
