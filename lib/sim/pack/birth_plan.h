/* What is known beforehand of an emitter's births, so that a tick can leave work out. None of it changes a result. */
#ifndef DC_SIM_PACK_BIRTH_PLAN_H
#define DC_SIM_PACK_BIRTH_PLAN_H

#include <stdbool.h>
#include <stdint.h>

/* An emitter's times, in ticks from the start of its effect or, in a sub-emitter, of its parent. */
typedef struct dc_timing {
    uint32_t delay, duration; /* the duration is DC_NONE for an emitter that runs until it is stopped */
    uint64_t fine_period;     /* in parts of DC_FINE_TICK */
    float last_share;         /* of a cycle's last tick, for which its stream runs */
} dc_timing;

typedef struct dc_birth_plan {
    dc_timing timing;     /* with `has_fixed_timing`: dc_emitter_timing... */
    uint32_t last_birth;  /* ...and dc_emitter_last_birth */
    uint64_t barren_ages; /* of a DC_ON_ALIVE sub-emitter: with bit n set, no parent that is n ticks old has a child */
    uint32_t oldest_parent; /* nor has any that is older than this */
    uint32_t fixed_life;    /* dc_longest_life, or 0 if that takes an expression */
    uint32_t prewarm;       /* the emitter's, and its dc_align: a stream's tick then need not fetch the emitter */
    uint8_t align;
    bool has_fixed_timing;
    bool is_shown_whole;  /* wherever the detail is full and no layer is off */
    bool is_plain_stream; /* once its bursts are over, only a `rate` decides how many are born */
    bool breeds_at_birth; /* a particle may have a child in the tick of its birth */
    bool is_repeatable;   /* for an effect at rest, its figures follow from the scale, variant, values and aim */
    bool reads_values, reads_aim;
} dc_birth_plan;

#endif
