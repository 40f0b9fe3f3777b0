#pragma once

// Counter-based random numbers (Philox 4x32-10; Salmon and others, SC11). A number depends only on
// the seed, the step and its subject, and not on which work-item or rank draws it.

enum { RANDOM_FOR_ATOM, RANDOM_FOR_BATH, RANDOM_FOR_BOX, RANDOM_PURPOSES };

typedef struct {
    uint word[4];
} RandomWords;

typedef struct {
    ulong seed;
    RandomWords counter;
} RandomStream;

/// `subject` numbers the atom or the bath.
INLINE RandomStream random_stream(ulong seed, long step, int purpose, int subject) {
    const RandomStream stream = {
        seed, {{(uint)step, (uint)((ulong)step >> 32), (uint)subject, (uint)purpose}}};
    return stream;
}

INLINE RandomWords philox(RandomWords counter, ulong key) {
    const uint multiplier_0 = 0xD2511F53u;
    const uint multiplier_2 = 0xCD9E8D57u;
    uint key_low = (uint)key;
    uint key_high = (uint)(key >> 32);
    UNROLL
    for (int pass = 0; pass < 10; ++pass) {
        const RandomWords mixed = {
            {mul_hi(multiplier_2, counter.word[2]) ^ counter.word[1] ^ key_low,
             multiplier_2 * counter.word[2],
             mul_hi(multiplier_0, counter.word[0]) ^ counter.word[3] ^ key_high,
             multiplier_0 * counter.word[0]}};
        counter = mixed;
        key_low += 0x9E3779B9u;
        key_high += 0xBB67AE85u;
    }
    return counter;
}

INLINE RandomWords draw_words(RandomStream* stream) {
    const RandomWords words = philox(stream->counter, stream->seed);
    stream->counter.word[3] += RANDOM_PURPOSES;
    return words;
}

/// A uniform number in (0, 1].
INLINE real uniform_from(uint word) {
    return ((real)word + REAL(0.5)) * REAL(2.3283064365386963e-10);
}

/// Three independent standard normal numbers, by Box and Muller's method.
INLINE real3 draw_normals(RandomStream* stream) {
    const RandomWords words = draw_words(stream);
    const real full_turn = REAL(6.283185307179586);
    const real first_radius = sqrt(fabs(2 * fast_log(uniform_from(words.word[0]))));
    const real second_radius = sqrt(fabs(2 * fast_log(uniform_from(words.word[1]))));
    const real first_angle = full_turn * (uniform_from(words.word[2]) - REAL(0.5));
    const real second_angle = full_turn * (uniform_from(words.word[3]) - REAL(0.5));
    return make_real3(first_radius * fast_cos(first_angle), first_radius * fast_sin(first_angle),
                      second_radius * fast_cos(second_angle));
}

/// The sum of the squares of `degrees` normal numbers, which need not be a whole number, from
/// Marsaglia and Tsang's gamma sampler.
INLINE real draw_chi_squared(RandomStream* stream, real degrees) {
    if (degrees <= 0) return 0;
    real shape = degrees / 2;
    real factor = 2;
    if (shape < 1) {
        factor *= pow(uniform_from(draw_words(stream).word[0]), 1 / shape);
        shape += 1;
    }
    const real centre = shape - REAL(0.3333333333333333);
    const int most_attempts = 32;  // each succeeds at least 19 times in 20
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const real t = draw_normals(stream).x / sqrt(9 * centre);
        if (t <= -1) continue;
        // The usual test, with its leading terms cancelled: floats then suffice for any shape.
        const real log_acceptance = 3 * centre * (log1p(t) - t + t * t / 2 - t * t * t / 3);
        if (log(uniform_from(draw_words(stream).word[0])) <= log_acceptance) {
            return factor * (centre + centre * t * (3 + t * (3 + t)));
        }
    }
    return factor * centre;
}
