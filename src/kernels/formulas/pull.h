#pragma once

// Pull coordinates. Each is a function of up to three links, and link k leads from the centre of
// its group 2 k to that of its group 2 k + 1. Angles are in radians.

#include "kernels/formulas/chain.h"
#include "kernels/formulas/pull_kinds.h"

#define PULL_HALF_TURN REAL(3.14159265358979323846)

typedef struct {
    real3 a, b, c;
} PullCell;

/// A coordinate's settings at one time.
typedef struct {
    int type, geometry;
    real3 axes;       // 1 for those that count, and else 0
    real3 direction;  // of unit length
    real reference, k;
} PullRule;

typedef struct {
    real3 link[PULL_MOST_LINKS];
    real3 by_link[PULL_MOST_LINKS];  // the value's derivatives
    real value, reference;
    real force;  // minus the energy's derivative by the value
    int fault;
} PullMeasure;

/// The shortest image of any separation. In a triclinic box it can lie outside the brick.
INLINE real3 shortest_image(PullCell cell, real3 separation) {
    real3 in_brick = separation - cell.c * rint(separation.z / cell.c.z);
    in_brick -= cell.b * rint(in_brick.y / cell.b.y);
    in_brick -= cell.a * rint(in_brick.x / cell.a.x);
    const real edge = fmin(cell.a.x, fmin(cell.b.y, cell.c.z));
    const bool is_rectangular = cell.b.x == 0 && cell.c.x == 0 && cell.c.y == 0;
    if (is_rectangular || 4 * dot(in_brick, in_brick) <= edge * edge) return in_brick;

    real3 shortest = in_brick;
    NO_UNROLL
    for (int row = 0; row < 9; ++row) {
        const int along_b = row % 3 - 1, along_c = row / 3 - 1;
        real3 image = in_brick + cell.b * (real)along_b + cell.c * (real)along_c;
        image -= cell.a * rint(image.x / cell.a.x);
        if (dot(image, image) < dot(shortest, shortest)) shortest = image;
    }
    return shortest;
}

INLINE real within_half_turn(real angle) {
    return angle - 2 * PULL_HALF_TURN * rint(angle / (2 * PULL_HALF_TURN));
}

INLINE int pull_link_count(int geometry) {
    if (geometry == PULL_TRANSFORMATION) return 0;
    if (geometry == PULL_DIHEDRAL) return 3;
    return geometry == PULL_ANGLE || geometry == PULL_DIRECTION_RELATIVE ? 2 : 1;
}

/// As in GROMACS, the virial leaves out a periodic direction, and the link that gives a direction.
INLINE int pull_links_in_virial(int geometry) {
    if (geometry == PULL_DIRECTION_PERIODIC) return 0;
    return geometry == PULL_DIRECTION_RELATIVE ? 1 : pull_link_count(geometry);
}

/// Whether a link has come within 2% of where it would jump to another image. Along a direction
/// only the axes that it has a part of count.
INLINE bool is_near_half_box(PullRule rule, PullCell cell, real3 link) {
    const bool is_directed = rule.geometry == PULL_DIRECTION || rule.geometry == PULL_CYLINDER ||
                             rule.geometry == PULL_DIRECTION_RELATIVE;
    const real3 along = is_directed ? rule.direction : rule.axes;
    const real3 counts =
        make_real3(along.x != 0 ? 1 : 0, along.y != 0 ? 1 : 0, along.z != 0 ? 1 : 0);
    const real3 b = counts * cell.b, c = counts * cell.c;
    const real3 squared_periods =
        is_directed ? make_real3(cell.a.x * cell.a.x - cell.b.x * cell.b.x - cell.c.x * cell.c.x,
                                 cell.b.y * cell.b.y - cell.c.y * cell.c.y, cell.c.z * cell.c.z)
                    : make_real3(cell.a.x * cell.a.x, dot(b, b), dot(c, c));
    const real needed = dot(counts * link, link) / (REAL(0.49) * REAL(0.49));
    return (along.x != 0 && needed > squared_periods.x) ||
           (along.y != 0 && needed > squared_periods.y) ||
           (along.z != 0 && needed > squared_periods.z);
}

/// The angle between two vectors. Where they are parallel it has no derivative, and gets zero.
INLINE real angle_between(real3 first, real3 second, real3* by_first, real3* by_second) {
    const real3 normal = cross(first, second);
    const real3 unit = normal * inverse_length(normal);
    const real inverse_first = inverse_length(first), inverse_second = inverse_length(second);
    *by_first = cross(first * inverse_first, unit) * inverse_first;
    *by_second = cross(unit, second * inverse_second) * inverse_second;
    return atan2(dot(normal, unit), dot(first, second));
}

/// The angle around the middle link, which is zero for cis.
INLINE real angle_around(const real3* link, real3* by_link) {
    const real3 first = cross(link[0], link[1]), second = cross(link[1], link[2]);
    const real inverse_axis = inverse_length(link[1]), axis = dot(link[1], link[1]) * inverse_axis;
    const real inverse_first = inverse_length(first), inverse_second = inverse_length(second);
    by_link[0] = first * inverse_first * (axis * inverse_first);
    by_link[2] = second * inverse_second * (axis * inverse_second);
    by_link[1] = (by_link[0] * dot(link[0], link[1]) + by_link[2] * dot(link[2], link[1])) *
                 (-inverse_axis * inverse_axis);
    return atan2(axis * dot(link[0], second), dot(first, second));
}

INLINE bool is_reference_out_of_range(PullRule rule) {
    if (rule.geometry == PULL_DISTANCE)
        return rule.type == PULL_CONSTRAINT ? rule.reference <= 0 : rule.reference < 0;
    const bool is_angle = rule.geometry == PULL_ANGLE || rule.geometry == PULL_ANGLE_AXIS;
    return is_angle && (rule.reference < 0 || rule.reference > PULL_HALF_TURN + REAL(1e-6));
}

/// All but the force, and a transformation's value. `separations` has any image of each link.
INLINE PullMeasure measure_pull(PullRule rule, PullCell cell, const real3* separations) {
    const real3 zero = make_real3(0, 0, 0);
    const bool is_periodic = rule.geometry == PULL_DIRECTION_PERIODIC;
    const real3 expected = is_periodic ? rule.direction * rule.reference : zero;
    PullMeasure measure;
    measure.value = measure.force = 0;
    measure.reference =
        rule.geometry == PULL_DIHEDRAL ? within_half_turn(rule.reference) : rule.reference;
    measure.fault = is_reference_out_of_range(rule) ? PULL_REFERENCE_OUT_OF_RANGE : PULL_IS_SOUND;
    UNROLL
    for (int k = 0; k < PULL_MOST_LINKS; ++k) {
        measure.link[k] = measure.by_link[k] = zero;
        if (k >= pull_link_count(rule.geometry)) continue;
        measure.link[k] = rule.axes * shortest_image(cell, separations[k] - expected) + expected;
    }

    const real3 link = measure.link[0];
    if (rule.geometry == PULL_DISTANCE) {
        measure.by_link[0] = link * inverse_length(link);
        measure.value = sqrt(dot(link, link));
    } else if (rule.geometry == PULL_ANGLE) {
        measure.value =
            angle_between(link, measure.link[1], &measure.by_link[0], &measure.by_link[1]);
    } else if (rule.geometry == PULL_ANGLE_AXIS) {
        real3 by_axis;
        measure.value = angle_between(link, rule.direction, &measure.by_link[0], &by_axis);
    } else if (rule.geometry == PULL_DIHEDRAL) {
        measure.value = angle_around(measure.link, measure.by_link);
    } else if (rule.geometry == PULL_DIRECTION_RELATIVE) {
        const real inverse = inverse_length(measure.link[1]);
        measure.by_link[0] = rule.direction = measure.link[1] * inverse;
        measure.value = dot(link, rule.direction);
        measure.by_link[1] = (link - rule.direction * measure.value) * inverse;
    } else if (rule.geometry != PULL_TRANSFORMATION) {
        measure.by_link[0] = rule.direction;
        measure.value = dot(link, rule.direction);
    }

    UNROLL
    for (int k = 0; k < PULL_MOST_LINKS; ++k) {
        if (!is_periodic && is_near_half_box(rule, cell, measure.link[k]))
            measure.fault = PULL_TOO_FAR;
    }
    return measure;
}

/// Returns the energy.
INLINE real pull_potential(PullRule rule, real value, real* force) {
    if (rule.type == PULL_CONSTANT_FORCE) {
        *force = -rule.k;
        return rule.k * value;
    }
    if (rule.type == PULL_CONSTRAINT) return *force = 0;
    real excess = value - rule.reference;
    if (rule.geometry == PULL_DIHEDRAL) excess = within_half_turn(excess);
    if (rule.type == PULL_FLAT_BOTTOM && excess < 0) excess = 0;
    if (rule.type == PULL_FLAT_BOTTOM_HIGH && excess > 0) excess = 0;
    *force = -rule.k * excess;
    return REAL(0.5) * rule.k * excess * excess;
}

/// The energy's derivative by lambda, given that of k.
INLINE real pull_slope(PullRule rule, real k_slope, real value) {
    real force;
    rule.k = k_slope;
    return pull_potential(rule, value, &force);
}

// Cosine weighting winds one axis of the box into a circle. The centre is in the direction of the
// atoms' mean place on that circle, so it needs no reference atom.

INLINE real period_along(PullCell cell, real3 axis) {
    return dot(axis, make_real3(cell.a.x, cell.b.y, cell.c.z));
}

INLINE real3 place_on_circle(PullCell cell, real3 axis, real3 position) {
    const real turns = dot(axis, position) / period_along(cell, axis);
    const real angle = 2 * PULL_HALF_TURN * (turns - rint(turns));
    return make_real3(cos(angle), sin(angle), 0);
}

INLINE real3 cosine_centre(PullCell cell, real3 axis, real3 mean_on_circle) {
    const real turns = atan2(mean_on_circle.y, mean_on_circle.x) / (2 * PULL_HALF_TURN);
    return axis * (period_along(cell, axis) * (turns < 0 ? turns + 1 : turns));
}

/// The centre's derivative by an atom's position, over the atom's share of the mass.
INLINE real cosine_weight(real3 mean_on_circle, real3 on_circle) {
    return dot(mean_on_circle, on_circle) / dot(mean_on_circle, mean_on_circle);
}

// A cylinder's axis goes through the pulled group. Its atoms' heights count from its `base`, where
// its centre would be at the reference value, and their weights fade to zero at its wall.

/// Sums over atoms, or one atom's terms.
typedef struct {
    real3 slope;         // the weight's gradient
    real3 slope_moment;  // times the height
    real weight, moment;
} CylinderSums;

INLINE real3 cylinder_base(PullRule rule, real3 pulled_centre) {
    return pulled_centre - rule.direction * rule.reference;
}

INLINE CylinderSums cylinder_terms(real3 direction, real radius, real mass, real3 from_base) {
    const real height = dot(from_base, direction), per_area = 1 / (radius * radius);
    const real3 radial = from_base - direction * height;
    const real inside = fmax(1 - dot(radial, radial) * per_area, REAL(0));
    CylinderSums terms;
    terms.weight = mass * inside * inside;
    terms.moment = terms.weight * height;
    terms.slope = radial * (-4 * mass * inside * per_area);
    terms.slope_moment = terms.slope * height;
    return terms;
}

INLINE void add_cylinder_terms(CylinderSums* sums, CylinderSums terms) {
    sums->slope += terms.slope;
    sums->slope_moment += terms.slope_moment;
    sums->weight += terms.weight;
    sums->moment += terms.moment;
}

INLINE real cylinder_height(CylinderSums all) {
    return all.weight > 0 ? all.moment / all.weight : 0;
}

/// The derivative of the cylinder's height by a common shift of some of its atoms.
INLINE real3 cylinder_gradient(real3 direction, CylinderSums all, CylinderSums some) {
    const real3 radial = some.slope_moment - some.slope * cylinder_height(all);
    return (direction * some.weight + radial) * (all.weight > 0 ? 1 / all.weight : 0);
}

/// An operator's value and its derivatives by the three operands.
typedef struct {
    real value;
    real3 by_operand;
} PullResult;

INLINE PullResult pull_result(real value, real by_first, real by_second, real by_third) {
    PullResult result;
    result.value = value;
    result.by_operand = make_real3(by_first, by_second, by_third);
    return result;
}

/// A number, the time, an input or an output just passes `a` on.
INLINE PullResult apply_pull_operator(int kind, real a, real b, real c) {
    // clang-format off
    switch (kind) {
        case PULL_ADD:      return pull_result(a + b, 1, 1, 0);
        case PULL_SUBTRACT: return pull_result(a - b, 1, -1, 0);
        case PULL_MULTIPLY: return pull_result(a * b, b, a, 0);
        case PULL_DIVIDE:   return pull_result(a / b, 1 / b, -a / (b * b), 0);
        case PULL_POWER:    return pull_result(pow(a, b), b == 0 ? 0 : b * pow(a, b - 1),
                                               a > 0 ? pow(a, b) * log(a) : 0, 0);
        case PULL_LESS:     return pull_result(a < b ? 1 : 0, 0, 0, 0);
        case PULL_EQUAL:    return pull_result(a == b ? 1 : 0, 0, 0, 0);
        case PULL_CHOOSE:   return a != 0 ? pull_result(b, 0, 1, 0) : pull_result(c, 0, 0, 1);
        case PULL_SQRT:     return pull_result(sqrt(a), REAL(0.5) / sqrt(a), 0, 0);
        case PULL_EXP:      return pull_result(exp(a), exp(a), 0, 0);
        case PULL_LOG:      return pull_result(log(a), 1 / a, 0, 0);
        case PULL_SIN:      return pull_result(sin(a), cos(a), 0, 0);
        case PULL_COS:      return pull_result(cos(a), -sin(a), 0, 0);
        case PULL_TAN:      return pull_result(tan(a), 1 + tan(a) * tan(a), 0, 0);
        case PULL_ASIN:     return pull_result(asin(a), 1 / sqrt(1 - a * a), 0, 0);
        case PULL_ACOS:     return pull_result(acos(a), -1 / sqrt(1 - a * a), 0, 0);
        case PULL_ATAN:     return pull_result(atan(a), 1 / (1 + a * a), 0, 0);
        case PULL_ATAN2:    return pull_result(atan2(a, b), b / (a * a + b * b),
                                               -a / (a * a + b * b), 0);
        case PULL_SINH:     return pull_result(sinh(a), cosh(a), 0, 0);
        case PULL_COSH:     return pull_result(cosh(a), sinh(a), 0, 0);
        case PULL_TANH:     return pull_result(tanh(a), 1 - tanh(a) * tanh(a), 0, 0);
        case PULL_ABS:      return pull_result(fabs(a), a < 0 ? -1 : 1, 0, 0);
        case PULL_MIN:      return a < b ? pull_result(a, 1, 0, 0) : pull_result(b, 0, 1, 0);
        case PULL_MAX:      return a < b ? pull_result(b, 0, 1, 0) : pull_result(a, 1, 0, 0);
        default:            return pull_result(a, 1, 0, 0);
    }
    // clang-format on
}

/// Operations form a list, and name earlier ones as their operands; unused operands are zero.
typedef struct {
    int kind, first, second, third;
    int coordinate;  // of an input or an output
    real number;
} PullStep;

/// Evaluates operation `index`, after those before it.
INLINE void evaluate_pull_step(PullStep operation, int index, real time, PullResult* results,
                               GLOBAL PullMeasure* measures) {
    const int kind = operation.kind;
    if (kind == PULL_NUMBER || kind == PULL_TIME) {
        results[index] = pull_result(kind == PULL_TIME ? time : operation.number, 0, 0, 0);
    } else if (kind == PULL_INPUT) {
        results[index] = pull_result(measures[operation.coordinate].value, 0, 0, 0);
    } else {
        results[index] =
            apply_pull_operator(kind, results[operation.first].value,
                                results[operation.second].value, results[operation.third].value);
    }
    if (kind == PULL_OUTPUT) measures[operation.coordinate].value = results[index].value;
}

/// The chain rule: hands the force on operation `index` to its operands, after those behind it.
/// `loads` has the force on each operation, and starts at zero.
INLINE void hand_down_pull_force(PullStep operation, int index, const PullResult* results,
                                 real* loads, GLOBAL PullMeasure* measures) {
    const real force =
        operation.kind == PULL_OUTPUT ? measures[operation.coordinate].force : loads[index];
    if (force == 0) return;  // a branch that is not taken need not be finite
    if (operation.kind == PULL_INPUT) measures[operation.coordinate].force += force;
    const real3 by_operand = results[index].by_operand;
    if (by_operand.x != 0) loads[operation.first] += force * by_operand.x;
    if (by_operand.y != 0) loads[operation.second] += force * by_operand.y;
    if (by_operand.z != 0) loads[operation.third] += force * by_operand.z;
}

/// After the forces of transformations have been handed down.
INLINE int pull_fault(int fault_of_geometry, real value, real force) {
    const bool is_finite = fabs(value) + fabs(force) < REAL(1e30);
    return fault_of_geometry != PULL_IS_SOUND || is_finite ? fault_of_geometry : PULL_NOT_FINITE;
}
