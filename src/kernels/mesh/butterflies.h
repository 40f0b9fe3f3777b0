#pragma once

// Short Fourier transforms in registers, and the stages that a long one is made of.
//
// A stage works in place, so a transformed axis is left in digit-reversed order. Undoing the
// stages in reverse takes that order as it is. Every transform here has the forward sign: the
// solve conjugates the spectrum instead.
//
// The includer defines Complex, which may hold several numbers, and complex_zero, times_minus_i
// and complex_product.
// Constants: LARGEST_RADIX, and ROOTS, the roots of unity of x, y and z, one axis after another.

#define LARGEST_RADIX_IN_REGISTERS 32

// Lengths are known when a kernel is compiled, but a large prime is too long to unroll.
#if LARGEST_RADIX <= LARGEST_RADIX_IN_REGISTERS
#define UNROLL_RADIX UNROLL
#else
#define UNROLL_RADIX
#endif

CONSTANT float roots_of_unity[] = {ROOTS};

/// Splits transforms of `span` points into `radix` shorter ones.
typedef struct {
    int radix;
    int span;
    int axis_length;
    int first_root;
    int first_twiddle;
} Stage;

/// The distance between the points of one butterfly.
INLINE int stride_of(Stage stage) {
    return stage.span / stage.radix;
}

INLINE int butterflies_in(Stage stage) {
    return stage.axis_length / stage.radix;
}

INLINE int first_point(Stage stage, int butterfly) {
    return butterfly / stride_of(stage) * stage.span + butterfly % stride_of(stage);
}

/// exp(-2 pi i k / n), for an n that divides the axis.
INLINE float2 root_of_unity(Stage stage, int k, int n) {
    const int index = stage.first_root + k * (stage.axis_length / n);
    return make_float2(roots_of_unity[2 * index], roots_of_unity[2 * index + 1]);
}

INLINE Complex turned(Complex a, Stage stage, int k, int n) {
    if (k == 0) return a;
    if (4 * k == n) return times_minus_i(a);
    return complex_product(a, root_of_unity(stage, k, n));
}

INLINE void transform_4(Complex* a, Complex* b, Complex* c, Complex* d) {
    const Complex even_sum = *a + *c, even_difference = *a - *c;
    const Complex odd_sum = *b + *d, odd_difference = times_minus_i(*b - *d);
    *a = even_sum + odd_sum;
    *b = even_difference + odd_difference;
    *c = even_sum - odd_sum;
    *d = even_difference - odd_difference;
}

INLINE void transform_8(Complex* v, Stage stage) {
    Complex even[4] = {v[0], v[2], v[4], v[6]};
    Complex odd[4] = {v[1], v[3], v[5], v[7]};
    transform_4(even, even + 1, even + 2, even + 3);
    transform_4(odd, odd + 1, odd + 2, odd + 3);
    UNROLL
    for (int k = 0; k < 4; ++k) {
        const Complex term = turned(odd[k], stage, k, 8);
        v[k] = even[k] + term;
        v[k + 4] = even[k] - term;
    }
}

/// A direct DFT of any length. Points j and n - j share a cosine and a sine.
INLINE void transform_directly(Complex* v, Stage stage, int n) {
    Complex sums[LARGEST_RADIX / 2 + 1], differences[LARGEST_RADIX / 2 + 1];
    const Complex first = v[0], middle = v[n / 2];
    UNROLL_RADIX
    for (int j = 1; 2 * j < n; ++j) {
        sums[j] = v[j] + v[n - j];
        differences[j] = times_minus_i(v[n - j] - v[j]);
        v[0] += sums[j];
    }
    if (n % 2 == 0) v[0] += middle;
    UNROLL_RADIX
    for (int k = 1; 2 * k <= n; ++k) {
        Complex cosine_part = first, sine_part = complex_zero();
        if (n % 2 == 0) cosine_part = k % 2 == 0 ? first + middle : first - middle;
        UNROLL_RADIX
        for (int j = 1; 2 * j < n; ++j) {
            const float2 root = root_of_unity(stage, j * k % n, n);
            cosine_part += root.x * sums[j];
            sine_part += root.y * differences[j];
        }
        v[k] = n == 2 ? cosine_part : cosine_part + sine_part;
        if (2 * k < n) v[n - k] = cosine_part - sine_part;
    }
}

INLINE void transform_short(Complex* v, Stage stage, int n) {
    if (n == 8) {
        transform_8(v, stage);
    } else if (n == 4) {
        transform_4(v, v + 1, v + 2, v + 3);
    } else if (n > 1) {
        transform_directly(v, stage, n);
    }
}

INLINE int first_factor(int n) {
    if (n % 8 == 0 && n != 16) return 8;
    if (n % 4 == 0) return 4;
    if (n % 2 == 0) return 2;
    if (n % 3 == 0) return 3;
    return n % 5 == 0 ? 5 : n;
}

/// Transforms the `stage.radix` = p q points of a butterfly: q of length p, then p of length q.
/// Coprime factors need no twiddles in between (Good and Thomas).
INLINE void transform_butterfly(Complex* v, Stage stage) {
    const int n = stage.radix, p = first_factor(n), q = n / p;
    const bool coprime = p % 2 == 0 ? q % 2 != 0 : p == 1 || q % p != 0;
    Complex halfway[LARGEST_RADIX], line[LARGEST_RADIX + 8];
    UNROLL_RADIX
    for (int b = 0; b < q; ++b) {
        UNROLL_RADIX
        for (int a = 0; a < p; ++a) line[a] = v[coprime ? (q * a + p * b) % n : q * a + b];
        transform_short(line, stage, p);
        UNROLL_RADIX
        for (int a = 0; a < p; ++a) {
            halfway[q * a + b] = coprime ? line[a] : turned(line[a], stage, a * b, n);
        }
    }
    UNROLL_RADIX
    for (int a = 0; a < p; ++a) {
        UNROLL_RADIX
        for (int b = 0; b < q; ++b) line[b] = halfway[q * a + b];
        transform_short(line, stage, q);
        UNROLL_RADIX
        for (int b = 0; b < q; ++b) v[a + p * b] = line[coprime ? (a + p * b) % q : b];
    }
}

INLINE void apply_twiddles(Complex* v, Stage stage, int butterfly, GLOBAL const float2* twiddles) {
    const int stride = stride_of(stage);
    if (stride == 1) return;
    GLOBAL const float2* own = twiddles + stage.first_twiddle + butterfly % stride;
    UNROLL_RADIX
    for (int k = 1; k < stage.radix; ++k) v[k] = complex_product(v[k], own[k * stride]);
}

#define FORWARD true
#define BACKWARD false

INLINE void run_butterfly(Complex* v, Stage stage, int butterfly, bool forward,
                          GLOBAL const float2* twiddles) {
    if (!forward) apply_twiddles(v, stage, butterfly, twiddles);
    transform_butterfly(v, stage);
    if (forward) apply_twiddles(v, stage, butterfly, twiddles);
}

/// Stage 0, 1 or 2 of an axis. The twiddles of each stage take the axis's length in the table.
INLINE Stage stage_of(int number, int first_radix, int middle_radix, int last_radix,
                      int first_root) {
    Stage stage;
    stage.radix = number == 0 ? first_radix : number == 1 ? middle_radix : last_radix;
    stage.axis_length = first_radix * middle_radix * last_radix;
    stage.span = number == 0 ? stage.axis_length : (number == 1 ? middle_radix : 1) * last_radix;
    stage.first_root = first_root;
    stage.first_twiddle = 2 * first_root + number * stage.axis_length;
    return stage;
}

#define X_STAGE(number) stage_of(number, X_FIRST, X_MIDDLE, X_LAST, 0)
#define Y_STAGE(number) stage_of(number, Y_FIRST, Y_MIDDLE, Y_LAST, GRID_X)
#define Z_STAGE(number) stage_of(number, Z_FIRST, Z_MIDDLE, Z_LAST, GRID_X + GRID_Y)
