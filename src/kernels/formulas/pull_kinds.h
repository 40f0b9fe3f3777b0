#pragma once

// The names that the pull code's settings, formulas and kernels share.

enum { PULL_MOST_LINKS = 3, PULL_MOST_GROUPS = 2 * PULL_MOST_LINKS };

typedef enum {
    PULL_UMBRELLA,
    PULL_CONSTANT_FORCE,
    PULL_FLAT_BOTTOM,
    PULL_FLAT_BOTTOM_HIGH,
    PULL_CONSTRAINT,
} PullType;

typedef enum {
    PULL_DISTANCE,
    PULL_DIRECTION,
    PULL_DIRECTION_PERIODIC,
    PULL_DIRECTION_RELATIVE,
    PULL_CYLINDER,
    PULL_ANGLE,
    PULL_ANGLE_AXIS,
    PULL_DIHEDRAL,
    PULL_TRANSFORMATION,
} PullGeometry;

/// Why a coordinate has no value that could be trusted.
typedef enum {
    PULL_IS_SOUND,
    PULL_TOO_FAR,
    PULL_REFERENCE_OUT_OF_RANGE,
    PULL_EMPTY_CYLINDER,
    PULL_NOT_FINITE,
    PULL_FAULT_COUNT,
} PullFault;

/// One step in the evaluation of a transformation's expression.
typedef enum {
    PULL_NUMBER,
    PULL_TIME,
    PULL_INPUT,   // a coordinate's value
    PULL_OUTPUT,  // becomes a coordinate's value
    PULL_ADD,
    PULL_SUBTRACT,
    PULL_MULTIPLY,
    PULL_DIVIDE,
    PULL_POWER,
    PULL_LESS,
    PULL_EQUAL,
    PULL_CHOOSE,  // the second operand if the first is not zero, and else the third
    PULL_SQRT,
    PULL_EXP,
    PULL_LOG,
    PULL_SIN,
    PULL_COS,
    PULL_TAN,
    PULL_ASIN,
    PULL_ACOS,
    PULL_ATAN,
    PULL_ATAN2,
    PULL_SINH,
    PULL_COSH,
    PULL_TANH,
    PULL_ABS,
    PULL_MIN,
    PULL_MAX,
} PullOperator;
