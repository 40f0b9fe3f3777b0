// Kernels that do nothing but move bytes, or nothing but arithmetic.

KERNEL(256)
void copy_quads(GLOBAL const float4* RESTRICT from, GLOBAL float4* RESTRICT to, int count) {
    if (global_id() < count) to[global_id()] = from[global_id()];
}

/// CHAINS independent chains hide the latency of each, and a CPU's compiler packs them in vectors.
KERNEL(GROUP_SIZE)
void multiply_and_add(GLOBAL float* RESTRICT values, float factor, float addend, int rounds) {
    GLOBAL float* own = values + global_id() * CHAINS;
    float chains[CHAINS];
    UNROLL
    for (int k = 0; k < CHAINS; ++k) chains[k] = own[k];
    NO_UNROLL
    for (int turn = 0; turn < rounds; turn += UNROLLED_ROUNDS) {
        UNROLL
        for (int k = 0; k < UNROLLED_ROUNDS * CHAINS; ++k)
            chains[k % CHAINS] = chains[k % CHAINS] * factor + addend;
    }
    UNROLL
    for (int k = 0; k < CHAINS; ++k) own[k] = chains[k];
}
