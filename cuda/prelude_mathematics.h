#pragma once

// What OpenCL C has built in and CUDA lacks: arithmetic on vectors, and some scalar functions.

template <class To, class From>
INLINE To same_bits(From value) {
    static_assert(sizeof(To) == sizeof(From), "as_int, as_uint and as_float take 32 bits");
    union {
        From from;
        To to;
    } both = {value};
    return both.to;
}
#define as_int same_bits<int>
#define as_uint same_bits<uint>
#define as_float same_bits<float>

template <class T>
INLINE T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}

template <class T>
INLINE T popcount(T n) {
    return sizeof(T) == 8 ? __popcll(n) : __popc(n);
}

INLINE uint mul_hi(uint a, uint b) {
    return __umulhi(a, b);
}
INLINE int mul_hi(int a, int b) {
    return __mulhi(a, b);
}
INLINE ulong mul_hi(ulong a, ulong b) {
    return __umul64hi(a, b);
}

// Each makes a vector from `f` of the components of two others.
#define EACH_OF_2(f, a, b) \
    { f(a.x, b.x), f(a.y, b.y) }
#define EACH_OF_3(f, a, b) \
    { f(a.x, b.x), f(a.y, b.y), f(a.z, b.z) }
#define EACH_OF_4(f, a, b) \
    { f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w) }

#define VECTOR_OPERATOR(T, n, op)                                  \
    INLINE T##n operator op(T##n a, T##n b) {                      \
        return EACH_OF_##n([](T x, T y) { return x op y; }, a, b); \
    }                                                              \
    INLINE T##n operator op(T##n a, T b) {                         \
        return EACH_OF_##n([b](T x, T) { return x op b; }, a, a);  \
    }                                                              \
    INLINE T##n operator op(T a, T##n b) {                         \
        return EACH_OF_##n([a](T, T y) { return a op y; }, b, b);  \
    }                                                              \
    INLINE T##n& operator op##=(T##n& a, T##n b) {                 \
        return a = a op b;                                         \
    }                                                              \
    INLINE T##n& operator op##=(T##n& a, T b) {                    \
        return a = a op b;                                         \
    }

#define VECTOR_ARITHMETIC(T, n)                              \
    VECTOR_OPERATOR(T, n, +)                                 \
    VECTOR_OPERATOR(T, n, -)                                 \
    VECTOR_OPERATOR(T, n, *)                                 \
    VECTOR_OPERATOR(T, n, /)                                 \
    INLINE T##n operator-(T##n a) {                          \
        return EACH_OF_##n([](T x, T) { return -x; }, a, a); \
    }                                                        \
    INLINE T##n min(T##n a, T##n b) {                        \
        return EACH_OF_##n(min, a, b);                       \
    }                                                        \
    INLINE T##n max(T##n a, T##n b) {                        \
        return EACH_OF_##n(max, a, b);                       \
    }

#define VECTOR_FUNCTION(n, name)                                          \
    INLINE float##n name(float##n a) {                                    \
        return EACH_OF_##n([](float x, float) { return name(x); }, a, a); \
    }

#define VECTORS_OF(n)                              \
    VECTOR_ARITHMETIC(int, n)                      \
    VECTOR_ARITHMETIC(float, n)                    \
    VECTOR_FUNCTION(n, fabs)                       \
    VECTOR_FUNCTION(n, floor)                      \
    VECTOR_FUNCTION(n, rint)                       \
    INLINE float##n fmin(float##n a, float##n b) { \
        return min(a, b);                          \
    }                                              \
    INLINE float##n fmax(float##n a, float##n b) { \
        return max(a, b);                          \
    }

VECTORS_OF(2)
VECTORS_OF(3)
VECTORS_OF(4)

INLINE float dot(float2 a, float2 b) {
    return a.x * b.x + a.y * b.y;
}
INLINE float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
INLINE float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

template <class Vector>
INLINE float length(Vector v) {
    return sqrt(dot(v, v));
}

INLINE float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
