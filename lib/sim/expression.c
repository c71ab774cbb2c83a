#include "lib/sim/expression.h"

#include "lib/sim/maths.h"

static uint32_t operand_words(uint32_t opcode) {
    if (opcode == DC_X_CURVE) {
        return 2;
    }
    return opcode == DC_X_CONST || opcode == DC_X_VALUE || opcode == DC_X_RANDOM;
}

static uint32_t arguments(uint32_t opcode) {
    if (opcode == DC_X_SELECT) {
        return 3;
    }
    return opcode >= DC_X_ADD ? 2 : opcode >= DC_X_CURVE;
}

static float truth(bool holds) {
    return holds ? 1.0F : 0.0F;
}

static float operate(const dc_scope *scope, const uint32_t *word, const float *in) {
    switch (word[0]) {
    case DC_X_CONST:
        return dc_from_bits(word[1]);
    case DC_X_VALUE:
        return scope->values[word[1]];
    case DC_X_VARIANT:
        return scope->variant;
    case DC_X_SCALE:
        return scope->scale;
    case DC_X_TIME:
        return scope->time;
    case DC_X_PROGRESS:
        return scope->progress;
    case DC_X_HEIGHT:
        return scope->height;
    case DC_X_AIMED:
        return scope->aimed;
    case DC_X_RANDOM:
        return dc_draw(dc_mix32(~scope->seed), word[1]);
    case DC_X_CURVE:
        return dc_keys_at(scope->tables, (dc_slice){word[1], word[2]}, dc_clampf(in[0], 0.0F, 1.0F));
    case DC_X_NEG:
        return -in[0];
    case DC_X_NOT:
        return truth(in[0] == 0.0F);
    case DC_X_ABS:
        return dc_absf(in[0]);
    case DC_X_FLOOR:
        return (float)dc_floor(in[0]);
    case DC_X_ROUND:
        return (float)dc_round(in[0]);
    case DC_X_SQRT:
        return in[0] > 0.0F ? sqrtf(in[0]) : 0.0F;
    case DC_X_SIN:
        return dc_sin(in[0]);
    case DC_X_COS:
        return dc_cos(in[0]);
    case DC_X_EXP:
        return dc_exp(in[0]);
    case DC_X_ADD:
        return in[0] + in[1];
    case DC_X_SUB:
        return in[0] - in[1];
    case DC_X_MUL:
        return in[0] * in[1];
    case DC_X_DIV:
        return in[1] == 0.0F ? 0.0F : in[0] / in[1];
    case DC_X_MIN:
        return dc_minf(in[0], in[1]);
    case DC_X_MAX:
        return dc_maxf(in[0], in[1]);
    case DC_X_LESS:
        return truth(in[0] < in[1]);
    case DC_X_LESS_EQUAL:
        return truth(in[0] <= in[1]);
    case DC_X_EQUAL:
        return truth(in[0] == in[1]);
    case DC_X_AND:
        return truth(in[0] != 0.0F && in[1] != 0.0F);
    case DC_X_OR:
        return truth(in[0] != 0.0F || in[1] != 0.0F);
    default:
        return in[0] != 0.0F ? in[1] : in[2];
    }
}

float dc_run_code(const dc_scope *scope, uint32_t start) {
    float stack[DC_MAX_STACK] = {0};
    uint32_t depth = 0;
    for (const uint32_t *word = scope->tables->code + start; *word != DC_X_END; word += 1 + operand_words(*word)) {
        depth -= arguments(*word);
        stack[depth] = dc_clampf(operate(scope, word, stack + depth), -DC_MAX_NUMBER, DC_MAX_NUMBER);
        depth++;
    }
    return stack[0];
}

static bool operands_are_sound(const dc_tables *tables, const uint32_t *word) {
    switch (word[0]) {
    case DC_X_CONST:
        return dc_absf(dc_from_bits(word[1])) <= FLT_MAX;
    case DC_X_VALUE:
        return word[1] < DC_MAX_VALUES;
    case DC_X_CURVE:
        return word[2] <= DC_MAX_KEYS && (uint64_t)word[1] + word[2] <= tables->keys_count;
    default:
        return true;
    }
}

bool dc_code_is_sound(const dc_tables *tables, uint32_t start) {
    uint32_t depth = 0;
    for (uint32_t at = start; at < tables->code_count && at - start < DC_MAX_CODE;) {
        uint32_t opcode = tables->code[at];
        if (opcode == DC_X_END) {
            return depth == 1;
        }
        if (opcode >= DC_X_COUNT || operand_words(opcode) >= tables->code_count - at || depth < arguments(opcode) ||
            !operands_are_sound(tables, tables->code + at)) {
            return false;
        }
        depth = depth + 1 - arguments(opcode);
        if (depth > DC_MAX_STACK) {
            return false;
        }
        at += 1 + operand_words(opcode);
    }
    return false;
}

bool dc_number_varies(const dc_tables *tables, dc_number number) {
    for (uint32_t at = number.code; at != 0 && tables->code[at] != DC_X_END;) {
        if (tables->code[at] == DC_X_TIME || tables->code[at] == DC_X_PROGRESS) {
            return true;
        }
        at += 1 + operand_words(tables->code[at]);
    }
    return false;
}

float dc_keys_at(const dc_tables *tables, dc_slice keys, float x) {
    if (keys.count == 0) {
        return 1.0F;
    }
    const dc_key *key = tables->keys + keys.first;
    for (uint32_t i = 1; i < keys.count && key[1].from <= x; i++) {
        key++;
    }
    return key->base + key->slope * x;
}

float dc_curve_at(const dc_tables *tables, const dc_curve *curve, float x, float between) {
    float value = dc_keys_at(tables, curve->keys, x);
    return curve->other.count ? dc_mixf(value, dc_keys_at(tables, curve->other, x), between) : value;
}

static void color_keys_at(const dc_tables *tables, dc_slice keys, float x, float color[4]) {
    static const dc_color_key white = {0, {1, 1, 1, 1}, {0, 0, 0, 0}};
    const dc_color_key *key = keys.count ? tables->color_keys + keys.first : &white;
    for (uint32_t i = 1; i < keys.count && key[1].from <= x; i++) {
        key++;
    }
    for (int c = 0; c < 4; c++) {
        color[c] = key->base[c] + key->slope[c] * x;
    }
}

void dc_gradient_at(const dc_tables *tables, const dc_gradient *gradient, float x, float between, float color[4]) {
    color_keys_at(tables, gradient->keys, x, color);
    if (gradient->other.count) {
        float other[4];
        color_keys_at(tables, gradient->other, x, other);
        for (int c = 0; c < 4; c++) {
            color[c] = dc_mixf(color[c], other[c], between);
        }
    }
}

float dc_speed_share(const dc_speed_curve *curve, float speed) {
    return dc_clampf((speed - curve->slow) / dc_maxf(curve->fast - curve->slow, 1.0e-6F), 0.0F, 1.0F);
}

uint32_t dc_ticks(float seconds, uint32_t least, uint32_t most) {
    uint32_t ticks = (uint32_t)dc_round(dc_maxf(seconds, 0.0F) * (float)DC_TICK_RATE);
    ticks = ticks > most ? most : ticks;
    return ticks < least ? least : ticks;
}
