/* Runs an expression on ranges of values. Rounding never reverses the order of two results, so the operation itself,
 * run on the ranges' ends, gives exact bounds. */
#include "lib/sim/pack/steady.h"

#include "lib/sim/pack/operations.h"

typedef struct range {
    float low, high;
} range;

/* A unary operation reads only `left`. */
static float operate(const dc_scope *scope, const uint32_t *word, float left, float right) {
    const float top = left;
#define RESULT(opcode, value) \
    case opcode: \
        return value;
    switch (*word) {
        DC_UNARY_OPERATIONS(RESULT)
        DC_BINARY_OPERATIONS(RESULT)
    default:
        return dc_curve_operation(scope, word + 1, top);
    }
}

static range just(float value) {
    return (range){value, value};
}

// NOLINTBEGIN(clang-analyzer-core.*): dc_code_is_sound has checked the stack's depth
static range at_ends(const dc_scope *scope, const uint32_t *word, range left, range right) {
    range found = {FLT_MAX, -FLT_MAX};
    for (int i = 0; i <= (left.low != left.high); i++) {
        for (int k = 0; k <= (right.low != right.high); k++) {
            float value = operate(scope, word, i ? left.high : left.low, k ? right.high : right.low);
            found = (range){dc_minf(found.low, value), dc_maxf(found.high, value)};
        }
    }
    return found;
}

/* Whether the operation's least and greatest results are among those of the ranges' ends. */
static bool peaks_at_ends(uint32_t opcode, range left, range right) {
    switch (opcode) {
    case DC_X_NEG:
    case DC_X_FLOOR:
    case DC_X_ROUND:
    case DC_X_SQRT:
    case DC_X_ADD:
    case DC_X_SUB:
    case DC_X_MUL:
    case DC_X_MIN:
    case DC_X_MAX:
    case DC_X_LESS:
    case DC_X_LESS_EQUAL:
        return true;
    case DC_X_DIV:
        return right.low == right.high || right.low > 0.0F || right.high < 0.0F;
    default:
        return left.low == left.high && right.low == right.high;
    }
}

bool dc_number_is_steady(const dc_scope *scope, dc_number number, float until) {
    if (number.code == 0) {
        return true;
    }
    range stack[DC_MAX_STACK];
    range *end = stack;
    for (const uint32_t *word = scope->tables->code + number.code; *word != DC_X_END;
         word += 1 + dc_operand_words(*word)) {
        switch (*word) {
        case DC_X_PROGRESS:
        case DC_X_HEIGHT:
        case DC_X_AIMED:
        case DC_X_DISTANCE:
            return false;
        case DC_X_TIME:
            *end++ = (range){dc_minf(scope->time, DC_MAX_NUMBER), dc_minf(until, DC_MAX_NUMBER)};
            break;
        case DC_X_VALUE:
            *end++ = just(scope->values[word[1]]);
            break;
        case DC_X_CONST:
            *end++ = just(dc_held_number(dc_from_bits(word[1])));
            break;
        case DC_X_VARIANT:
            *end++ = just(scope->variant);
            break;
        case DC_X_SCALE:
            *end++ = just(scope->scale);
            break;
        case DC_X_RANDOM:
            *end++ = just(dc_event_draw(scope, word[1]));
            break;
        case DC_X_SELECT:
            end -= 2;
            if (end[-1].low != end[-1].high) {
                return false;
            }
            end[-1] = end[end[-1].low == 0.0F];
            break;
        default: {
            range right = *word >= DC_X_ADD ? *--end : just(0.0F);
            if (!peaks_at_ends(*word, end[-1], right)) {
                return false;
            }
            end[-1] = at_ends(scope, word, end[-1], right);
        }
        }
    }
    return stack[0].low == stack[0].high;
}
// NOLINTEND(clang-analyzer-core.*)
