// The convolution on a CPU. A work-item takes a plane of constant z, or a sheet of constant y.
// Along x, eight real rows are transformed as four complex ones.

#include "kernels/mesh/cpu/lines.h"
#include "kernels/mesh/solve.h"

#define ROW_VECTORS (PITCH / LANES)
#define ROW_BUNDLE (2 * LANES)

INLINE int place_of_frequency(int k) {
    return (k % X_FIRST * X_MIDDLE + k / X_FIRST % X_MIDDLE) * X_LAST + k / (X_FIRST * X_MIDDLE);
}

/// Rows beyond the plane's last read as zero and are not written.
INLINE Complex read_row(GLOBAL const Complex* plane, int y, int vector) {
    return GRID_Y % ROW_BUNDLE == 0 || y < GRID_Y ? plane[y * ROW_VECTORS + vector]
                                                  : complex_zero();
}

INLINE void write_row(GLOBAL Complex* plane, int y, int vector, Complex value) {
    if (GRID_Y % ROW_BUNDLE == 0 || y < GRID_Y) plane[y * ROW_VECTORS + vector] = value;
}

INLINE void read_real_rows(Complex* line, GLOBAL const Complex* plane, int y) {
    for (int vector = 0; vector < ROW_VECTORS; ++vector, line += ROW_BUNDLE) {
        UNROLL
        for (int pair = 0; pair < LANES; ++pair) {
            const float8 a = read_row(plane, y + 2 * pair, vector);
            const float8 b = read_row(plane, y + 2 * pair + 1, vector);
            line[pair] = (float8)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3);
            line[LANES + pair] = (float8)(a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7);
        }
        transpose_pairs(line);
        transpose_pairs(line + LANES);
    }
}

INLINE void write_real_rows(Complex* line, GLOBAL Complex* plane, int y) {
    for (int vector = 0; vector < ROW_VECTORS; ++vector, line += ROW_BUNDLE) {
        transpose_pairs(line);
        transpose_pairs(line + LANES);
        UNROLL
        for (int pair = 0; pair < LANES; ++pair) {
            const Complex low = line[pair], high = line[LANES + pair];
            write_row(plane, y + 2 * pair, vector, (float8)(low.even, high.even));
            write_row(plane, y + 2 * pair + 1, vector, (float8)(low.odd, high.odd));
        }
    }
}

/// Separates the spectra of two real rows by their symmetry; both come out doubled.
INLINE void write_spectra(const Complex* line, GLOBAL Complex* plane, int y) {
    for (int vector = 0; vector < ROW_VECTORS; ++vector) {
        Complex upper[LANES], lower[LANES];
        UNROLL
        for (int lane = 0; lane < LANES; ++lane) {
            const uint k = vector * LANES + lane;
            upper[lane] = lower[lane] = complex_zero();
            if (k > GRID_X / 2) continue;
            const Complex a = line[place_of_frequency(k)];
            const Complex b = conjugate(line[place_of_frequency(k == 0 ? 0 : GRID_X - k)]);
            upper[lane] = a + b;
            lower[lane] = times_minus_i(a - b);
        }
        transpose_pairs(upper);
        transpose_pairs(lower);
        UNROLL
        for (int pair = 0; pair < LANES; ++pair) {
            write_row(plane, y + 2 * pair, vector, upper[pair]);
            write_row(plane, y + 2 * pair + 1, vector, lower[pair]);
        }
    }
}

INLINE void read_spectra(Complex* line, GLOBAL const Complex* plane, int y) {
    for (int vector = 0; vector < ROW_VECTORS; ++vector) {
        Complex upper[LANES], lower[LANES];
        UNROLL
        for (int pair = 0; pair < LANES; ++pair) {
            upper[pair] = read_row(plane, y + 2 * pair, vector);
            lower[pair] = read_row(plane, y + 2 * pair + 1, vector);
        }
        transpose_pairs(upper);
        transpose_pairs(lower);
        UNROLL
        for (int lane = 0; lane < LANES; ++lane) {
            const uint k = vector * LANES + lane;
            if (k > GRID_X / 2) continue;
            const Complex direct = upper[lane] - times_minus_i(lower[lane]);
            const Complex mirrored = conjugate(upper[lane] + times_minus_i(lower[lane]));
            if (k == 0 || 2 * k == GRID_X) {
                line[place_of_frequency(k)] = 0.5f * (direct + mirrored);
            } else {
                line[place_of_frequency(k)] = direct;
                line[place_of_frequency(GRID_X - k)] = mirrored;
            }
        }
    }
}

INLINE void transform_along_y(GLOBAL Complex* plane, bool forward, GLOBAL const float2* twiddles) {
    Complex line[GRID_Y];
    for (int vector = 0; vector < ROW_VECTORS; ++vector) {
        read_line(line, GRID_Y, plane + vector, ROW_VECTORS);
        transform_line(line, Y_STAGE(0), Y_STAGE(1), Y_STAGE(2), forward, twiddles);
        write_line(line, GRID_Y, plane + vector, ROW_VECTORS);
    }
}

INLINE GLOBAL Complex* own_plane(GLOBAL float* grid) {
    return (GLOBAL Complex*)grid + global_id() * GRID_Y * ROW_VECTORS;
}

KERNEL(1)
void forward_planes(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles) {
    GLOBAL Complex* plane = own_plane(grid);
    Complex line[2 * PITCH];
    for (int y = 0; y < GRID_Y; y += ROW_BUNDLE) {
        read_real_rows(line, plane, y);
        transform_line(line, X_STAGE(0), X_STAGE(1), X_STAGE(2), FORWARD, twiddles);
        write_spectra(line, plane, y);
    }
    transform_along_y(plane, FORWARD, twiddles);
}

/// The inverse FFT: in place, or with `clears` into `potential`, zeroing the grid for spreading.
KERNEL(1)
void backward_planes(GLOBAL float* grid, GLOBAL float* potential,
                     GLOBAL const float2* RESTRICT twiddles, int clears) {
    GLOBAL Complex* plane = own_plane(grid);
    transform_along_y(plane, BACKWARD, twiddles);
    Complex line[2 * PITCH];
    for (int x = GRID_X; x < 2 * PITCH; ++x) line[x] = complex_zero();
    for (int y = 0; y < GRID_Y; y += ROW_BUNDLE) {
        read_spectra(line, plane, y);
        transform_line(line, X_STAGE(0), X_STAGE(1), X_STAGE(2), BACKWARD, twiddles);
        write_real_rows(line, own_plane(potential), y);
    }
    for (int i = 0; clears && i < GRID_Y * ROW_VECTORS; ++i) plane[i] = complex_zero();
}

/// Returns whether `kept` already held this box.
INLINE bool keep_box(GLOBAL float4* kept, GLOBAL const DeviceBox* box) {
    const bool same = all(kept[0] == box->a) && all(kept[1] == box->b) && all(kept[2] == box->c);
    kept[0] = box->a;
    kept[1] = box->b;
    kept[2] = box->c;
    return same;
}

/// Recomputes a line's influence function, and adds to the solver's sums.
INLINE void renew_influences(Solver* solver, const Complex* line, int vector, float2 y_mode,
                             GLOBAL const float2* modes, GLOBAL float* influences) {
    NO_UNROLL
    for (int lane = 0; lane < LANES; ++lane) {
        const float2 x_mode = modes[vector * LANES + lane];
        Solver of_line = with_no_sums(*solver);  // short sums lose less
        for (int z = 0; z < GRID_Z; ++z) {
            const float2 amplitude = ((const float2*)line)[z * LANES + lane];
            const float2 z_mode = modes[PITCH + GRID_Y + z];
            influences[z * LANES + lane] =
                solve_mode(&of_line, amplitude, x_mode, y_mode, z_mode, true, true);
        }
        solver->energy += of_line.energy;
        solver->diagonal += of_line.diagonal;
        solver->off_diagonal += of_line.off_diagonal;
    }
}

/// A work-item takes one row of every plane. The influence function costs more than the transform,
/// so it is cached until the box changes.
KERNEL(1)
void convolve_sheets(GLOBAL float* RESTRICT grid, GLOBAL const float2* RESTRICT twiddles,
                     GLOBAL const float2* RESTRICT modes, GLOBAL float* RESTRICT influences,
                     GLOBAL float4* RESTRICT influence_boxes, GLOBAL const DeviceBox* RESTRICT box,
                     GLOBAL long* RESTRICT sums, int first_row, float beta, float prefactor,
                     int with_virial, int with_energy) {
    DECLARE_TEAM(team);
    const int row = global_id(), plane_step = global_size() * ROW_VECTORS;
    const bool is_kept = keep_box(influence_boxes + 3 * row, box);
    Solver solver = make_solver(box, beta, prefactor);
    Complex line[GRID_Z];
    for (int vector = 0; vector < ROW_VECTORS; ++vector) {
        GLOBAL Complex* column = (GLOBAL Complex*)grid + row * ROW_VECTORS + vector;
        GLOBAL float* factors = influences + (row * ROW_VECTORS + vector) * GRID_Z * LANES;
        read_line(line, GRID_Z, column, plane_step);
        transform_line(line, Z_STAGE(0), Z_STAGE(1), Z_STAGE(2), FORWARD, twiddles);
        if (with_virial || !is_kept) {
            renew_influences(&solver, line, vector, modes[PITCH + first_row + row], modes, factors);
        }
        for (int z = 0; z < GRID_Z; ++z) {
            line[z] = conjugate(line[z]) * ((GLOBAL const float4*)factors)[z].s00112233;
        }
        transform_line(line, Z_STAGE(0), Z_STAGE(1), Z_STAGE(2), BACKWARD, twiddles);
        write_line(line, GRID_Z, column, plane_step);
    }
    if (with_virial) team_add_solver_sums(team, sums, solver, with_energy);
}
