/* What each operation of an expression gives. Only what can leave the range is clamped. */
#ifndef DC_SIM_PACK_OPERATIONS_H
#define DC_SIM_PACK_OPERATIONS_H

#include "lib/sim/pack/expression.h"

static inline float dc_truth(bool holds) {
    return holds ? 1.0F : 0.0F;
}

static inline float dc_held_number(float value) {
    return dc_clampf(value, -DC_MAX_NUMBER, DC_MAX_NUMBER);
}

static inline float dc_event_draw(const dc_scope *scope, uint32_t which) {
    return dc_draw(dc_mix32(~scope->seed), which);
}

static inline float dc_curve_operation(const dc_scope *scope, const uint32_t operands[2], float x) {
    return dc_held_number(dc_keys_at(scope->tables, (dc_slice){operands[0], operands[1]}, dc_clampf(x, 0.0F, 1.0F)));
}

// clang-format off
/* X(opcode, its result from `top`). */
#define DC_UNARY_OPERATIONS(X) \
    X(DC_X_NEG, -top) \
    X(DC_X_NOT, dc_truth(top == 0.0F)) \
    X(DC_X_ABS, dc_absf(top)) \
    X(DC_X_FLOOR, (float)dc_floor(top)) \
    X(DC_X_ROUND, dc_held_number((float)dc_round(top))) \
    X(DC_X_SQRT, top > 0.0F ? sqrtf(top) : 0.0F) \
    X(DC_X_SIN, dc_sin(top)) \
    X(DC_X_COS, dc_cos(top)) \
    X(DC_X_EXP, dc_held_number(dc_exp(top)))

/* X(opcode, its result from `left` and `right`). */
#define DC_BINARY_OPERATIONS(X) \
    X(DC_X_ADD, dc_held_number(left + right)) \
    X(DC_X_SUB, dc_held_number(left - right)) \
    X(DC_X_MUL, dc_held_number(left * right)) \
    X(DC_X_DIV, right == 0.0F ? 0.0F : dc_held_number(left / right)) \
    X(DC_X_MIN, dc_minf(left, right)) \
    X(DC_X_MAX, dc_maxf(left, right)) \
    X(DC_X_LESS, dc_truth(left < right)) \
    X(DC_X_LESS_EQUAL, dc_truth(left <= right)) \
    X(DC_X_EQUAL, dc_truth(left == right)) \
    X(DC_X_AND, dc_truth(left != 0.0F && right != 0.0F)) \
    X(DC_X_OR, dc_truth(left != 0.0F || right != 0.0F))
// clang-format on

/* The opcodes that only shorthand.c writes. */
enum {
    DC_BINARY_COUNT = DC_X_SELECT - DC_X_ADD,

    /* Added to a binary opcode: that argument is the float in the next word. */
    DC_X_RIGHT_GIVEN = DC_X_COUNT - DC_X_ADD,
    DC_X_LEFT_GIVEN = DC_X_RIGHT_GIVEN + DC_BINARY_COUNT,

    /* A count follows, and then the whole expression's value for that many variants. Any other goes on after them. */
    DC_X_BY_VARIANT = DC_X_COUNT + 2 * DC_BINARY_COUNT
};

#endif
