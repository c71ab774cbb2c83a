/* Evaluates a recipe's expressions and curves, one value at a time. */
#ifndef DC_SIM_PACK_EXPRESSION_H
#define DC_SIM_PACK_EXPRESSION_H

#include "lib/sim/maths/maths.h"
#include "lib/sim/pack/recipe.h"

/* What an expression can read. */
typedef struct dc_scope {
    const dc_tables *tables;
    const float *values;
    float variant, scale, time, progress, height, aimed, distance;
    uint32_t seed;
} dc_scope;

float dc_run_code(const dc_scope *scope, uint32_t start);

static inline float dc_evaluate(const dc_scope *scope, dc_number number) {
    return number.code ? dc_run_code(scope, number.code) : number.value;
}

/* Whether the code at `start` is whole and stays within the tables and the stack. */
bool dc_code_is_sound(const dc_tables *tables, uint32_t start);

/* Whether a sound number reads the time or the progress. */
bool dc_number_varies(const dc_tables *tables, dc_number number);

/* `x` is 0..1. `between` is the particle's place between the curve's two sides. With no keys these give 1. */
float dc_keys_at(const dc_tables *tables, dc_slice keys, float x);
float dc_curve_at(const dc_tables *tables, const dc_curve *curve, float x, float between);
void dc_gradient_at(const dc_tables *tables, const dc_gradient *gradient, float x, float between, float color[4]);

/* The x of a dc_speed_curve. */
float dc_speed_share(const dc_speed_curve *curve, float speed);

/* Rounded to whole ticks, and held within least..most. */
static inline uint32_t dc_ticks(float seconds, uint32_t least, uint32_t most) {
    uint32_t ticks = (uint32_t)(int32_t)(dc_clampf(seconds * (float)DC_TICK_RATE, 0.0F, 1.0e9F) + 0.5F);
    ticks = ticks > most ? most : ticks;
    return ticks < least ? least : ticks;
}

/* The words that follow an opcode. */
static inline uint32_t dc_operand_words(uint32_t opcode) {
    return opcode == DC_X_CURVE ? 2 : opcode == DC_X_CONST || opcode == DC_X_VALUE || opcode == DC_X_RANDOM;
}

/* What it takes from the stack. */
uint32_t dc_argument_count(uint32_t opcode);

#endif
