/* Rewrites a loaded pack's expressions so that they take fewer steps. Their values stay the same to the bit. */
#include "lib/base/support.h"
#include "lib/sim/pack/operations.h"
#include "lib/sim/pack/plan.h"

enum { MOST_VARIANTS = 16, WORDS_A_VARIANT = 4 };

/* Returns its words, with DC_X_END. */
static uint32_t measure(const uint32_t *code, bool *only_variant) {
    uint32_t at = 0;
    for (*only_variant = true; code[at] != DC_X_END; at += 1 + dc_operand_words(code[at])) {
        *only_variant &= code[at] == DC_X_CONST || code[at] == DC_X_VARIANT || dc_argument_count(code[at]) > 0;
    }
    return at + 1;
}

static uint32_t *write_variants(const dc_tables *tables, uint32_t start, uint32_t count, uint32_t *to) {
    *to++ = DC_X_BY_VARIANT;
    *to++ = count;
    for (uint32_t variant = 0; variant < count; variant++) {
        *to++ = dc_bits(dc_run_code(&(dc_scope){.tables = tables, .variant = (float)variant}, start));
    }
    return to;
}

/* A constant that is an argument of a binary operation becomes its operand. */
static uint32_t *write_steps(const uint32_t *word, uint32_t *to) {
    uint32_t *constants[DC_MAX_STACK] = {NULL}; /* for each entry of the stack: where it is pushed, if it is one */
    uint32_t depth = 0;
    for (; *word != DC_X_END; word += 1 + dc_operand_words(*word)) {
        uint32_t arguments = dc_argument_count(*word);
        depth -= arguments;
        uint32_t *right = arguments == 2 ? constants[depth + 1] : NULL;
        uint32_t *given = arguments == 2 && !right ? constants[depth] : right;
        constants[depth++] = *word == DC_X_CONST ? to : NULL;
        if (given) {
            uint32_t value = dc_bits(dc_held_number(dc_from_bits(given[1])));
            memmove(given, given + 2, (size_t)(to - given - 2) * sizeof *to);
            to[-2] = *word + (right ? DC_X_RIGHT_GIVEN : DC_X_LEFT_GIVEN);
            to[-1] = value;
        } else {
            memcpy(to, word, (1 + dc_operand_words(*word)) * sizeof *to);
            to += 1 + dc_operand_words(*word);
        }
    }
    *to++ = DC_X_END;
    return to;
}

/* Expressions lie one after another. Any that a pack has laid out otherwise runs as it is written. */
bool dc_pack_plan_shorthand(dc_pack *pack) {
    const dc_tables *tables = &pack->tables;
    /* The index, the steps, and the variants with their two words. */
    size_t size = (size_t)tables->code_count * 2 + tables->code_count / WORDS_A_VARIANT * 2;
    uint32_t *words = pack->shorthand = dc_allocate(&pack->allocator, size, sizeof *words);
    if (!words) {
        return false;
    }
    uint32_t *to = words + tables->code_count;
    for (uint32_t start = 1; start < tables->code_count && dc_code_is_sound(tables, start);) {
        bool only_variant = false;
        uint32_t length = measure(tables->code + start, &only_variant);
        uint32_t variants = only_variant ? DC_MIN(length / WORDS_A_VARIANT, MOST_VARIANTS) : 0;
        words[start] = (uint32_t)(to - words);
        to = write_steps(tables->code + start, variants >= 2 ? write_variants(tables, start, variants, to) : to);
        start += length;
    }
    pack->tables.shorthand = words;
    return true;
}
