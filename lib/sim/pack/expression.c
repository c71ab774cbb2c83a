#include "lib/sim/pack/expression.h"

#include "lib/sim/pack/operations.h"

uint32_t dc_argument_count(uint32_t opcode) {
    if (opcode == DC_X_SELECT) {
        return 3;
    }
    if (opcode == DC_X_DISTANCE) {
        return 0;
    }
    return opcode >= DC_X_ADD ? 2 : opcode >= DC_X_CURVE;
}

/* The top of the stack stays in `top`. */
float dc_run_code(const dc_scope *scope, uint32_t start) {
    float stack[DC_MAX_STACK];
    float *below = stack;
    float top = 0.0F;
    const uint32_t *shorthand = scope->tables->shorthand;
    const uint32_t *word = shorthand && shorthand[start] ? shorthand + shorthand[start] : scope->tables->code + start;
#define PUSH(opcode, value) \
    case opcode: \
        *below++ = top; \
        top = value; \
        break;
#define UNARY(opcode, value) \
    case opcode: \
        top = value; \
        break;
#define BINARY_FROM(opcode, first, second, value) \
    case opcode: { \
        float left = first; \
        float right = second; \
        top = value; \
        break; \
    }
#define BINARY(opcode, value) \
    BINARY_FROM(opcode, *--below, top, value) \
    BINARY_FROM((opcode) + DC_X_RIGHT_GIVEN, top, dc_from_bits(*word++), value) \
    BINARY_FROM((opcode) + DC_X_LEFT_GIVEN, dc_from_bits(*word++), top, value)
    // NOLINTBEGIN(clang-analyzer-core.*): dc_code_is_sound has checked the stack's depth
    for (;;) {
        // clang-format off
        switch (*word++) {
        PUSH(DC_X_CONST, dc_held_number(dc_from_bits(*word++)))
        PUSH(DC_X_VALUE, scope->values[*word++])
        PUSH(DC_X_VARIANT, scope->variant)
        PUSH(DC_X_SCALE, scope->scale)
        PUSH(DC_X_TIME, dc_held_number(scope->time))
        PUSH(DC_X_PROGRESS, scope->progress)
        PUSH(DC_X_HEIGHT, scope->height)
        PUSH(DC_X_AIMED, scope->aimed)
        PUSH(DC_X_DISTANCE, scope->distance)
        PUSH(DC_X_RANDOM, dc_event_draw(scope, *word++))
        DC_UNARY_OPERATIONS(UNARY)
        DC_BINARY_OPERATIONS(BINARY)
        BINARY_FROM(DC_X_SELECT, *--below, top, *--below != 0.0F ? left : right)
        // clang-format on
        case DC_X_CURVE:
            top = dc_curve_operation(scope, word, top);
            word += 2;
            break;
        case DC_X_BY_VARIANT:
            if ((uint32_t)scope->variant < *word) {
                return dc_from_bits(word[1 + (uint32_t)scope->variant]);
            }
            word += 1 + *word;
            break;
        default:
            return top;
        }
    }
    // NOLINTEND(clang-analyzer-core.*)
}

static bool operands_are_sound(const dc_tables *tables, const uint32_t *word) {
    switch (word[0]) {
    case DC_X_CONST:
        return dc_absf(dc_from_bits(word[1])) <= FLT_MAX;
    case DC_X_DISTANCE:
        return tables->format != 1;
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
        if (opcode >= DC_X_COUNT || dc_operand_words(opcode) >= tables->code_count - at ||
            depth < dc_argument_count(opcode) || !operands_are_sound(tables, tables->code + at)) {
            return false;
        }
        depth = depth + 1 - dc_argument_count(opcode);
        if (depth > DC_MAX_STACK) {
            return false;
        }
        at += 1 + dc_operand_words(opcode);
    }
    return false;
}

bool dc_number_varies(const dc_tables *tables, dc_number number) {
    for (uint32_t at = number.code; at != 0 && tables->code[at] != DC_X_END;) {
        if (tables->code[at] == DC_X_TIME || tables->code[at] == DC_X_PROGRESS) {
            return true;
        }
        at += 1 + dc_operand_words(tables->code[at]);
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
