/* The inside of a ledger. */
#ifndef DC_SIM_LEDGER_LEDGER_STATE_H
#define DC_SIM_LEDGER_LEDGER_STATE_H

#include "lib/sim/ledger/enclosure.h"
#include "lib/sim/ledger/fields.h"
#include "lib/sim/ledger/marks.h"
#include "lib/sim/level/layout.h"
#include "lib/sim/pack/plan.h"

enum {
    DC_MAX_SHOCKS = 128,
    DC_MARK_RINGS = 3 * DC_MARK_KINDS, /* see dc_mark_ring */
    DC_FIRST_FAR_BAND = 2,             /* in format 2, what is born in this band or beyond gives way in a full pool */
    DC_MAX_LIVE = 1 << 22,
    DC_WHEEL = 256,
    /* The queues that a live effect can wait in, after the wheel's. */
    DC_QUEUE_BUSY = DC_WHEEL, /* may emit or set off a cue; in the order of play */
    DC_QUEUE_KEPT,
    DC_QUEUES,
    DC_COUNTER_SIZES = 10, /* blocks of 1, 2, 4 ... DC_MAX_EMITTERS counters */
    DC_LIGHT_FADE = 18,    /* ticks in which a lasting light goes out after a stop */
    DC_RATE_ONE = 1 << 16,
    DC_CARRY_ONE = DC_RATE_ONE * DC_TICK_RATE
};

/* DC_AIM_VECTOR is a finer direction, which is kept in the first three parts of the orientation. */
typedef enum dc_aim { DC_AIM_NONE, DC_AIM_DIRECTION, DC_AIM_ORIENTATION, DC_AIM_VECTOR } dc_aim;

typedef struct dc_pose {
    int32_t at[3];
    int16_t orientation[4];
    dc_direction direction;
    uint8_t aim; /* a dc_aim: which of the two turns the effect */
    bool has_to;
    int8_t fine[3]; /* 256ths of a unit on top of `at`, for an effect that is under way */
    int32_t to[3];
} dc_pose;

typedef struct dc_path dc_path;

/* What weather needs so that a change of wind bends it, and does not move it. */
typedef struct dc_wind_past {
    uint32_t changed;  /* the tick of the last change */
    int32_t before[3]; /* mm/s until then */
    uint64_t way[3];   /* how far the air had gone by then, in mm/s x ticks; signed, but it may wrap */
} dc_wind_past;

/* Slots and links are DC_NONE where there is none. */
typedef struct dc_links {
    uint32_t previous, next;
} dc_links;

typedef struct dc_list {
    uint32_t first, last;
} dc_list;

typedef struct dc_live {
    dc_links order, queued;
    uint32_t handle, seed, fields, tag, key, attach;
    uint32_t serial; /* counts plays */
    uint32_t start;
    uint32_t stop;        /* the tick from which nothing more is born, or DC_NONE */
    uint32_t busy_until;  /* the last tick with a birth or a cue, or DC_NONE if only a stop will end them */
    uint32_t shows_until; /* the tick in which the last of what it has made so far dies */
    uint32_t horizon;     /* the longest that any of its births so far can matter */
    uint32_t child_life;  /* the longest life of a child whose life is an expression */
    uint32_t emit;        /* what `emit` commands have asked for in this tick */
    uint32_t counters;    /* where its emitters' counters start */
    uint32_t moved;       /* the tick of its last move, or DC_NONE. In that tick, `was` is where it came from */
    uint32_t move_gap;    /* ticks between its last two moves */
    uint32_t path; /* 1 + its place in the ledger's `paths`, or 0. With a path it has moved in every tick of its way */
    uint16_t tint[4]; /* the event's colour, linear, with DC_COLOR_ONE as 1. It follows from `packed` */
    bool jumped;      /* its last move was a teleport */
    uint16_t effect, scale, queue;
    uint8_t variant, band, hidden;
    uint8_t craters; /* still to come */
    bool on_ground;  /* its particles meet terrain and craters, and not a flat floor */
    dc_direction normal;
    float crater_radius; /* of the largest that tiles are promised for */
    int32_t given_floor, floor;
    int16_t lift[3]; /* steps of the level from where it is to the open side of a wall that it lies in */
    int32_t origin[3];
    dc_pose pose, was;
    float values[DC_MAX_VALUES];
    dc_packed packed; /* the last value given of each packed field in `fields` */
} dc_live;

/* One emitter of one live effect. */
typedef struct dc_counter {
    uint32_t born;  /* the next particle's id */
    uint32_t carry; /* a fraction of a particle, of DC_CARRY_ONE */

    /* Worked out afresh by dc_live_schedule, and no part of a checkpoint. */
    uint32_t steady_until; /* before this age a tick only adds to `carry`... */
    uint32_t flow;         /* ...this much, or with DC_NONE what the rate then gives */
    uint32_t finished;     /* this many emitters, from this one on, are known to be past their last births */
    uint32_t last;         /* the age of its last birth, or DC_NONE. One that can never bear has a delay of DC_NONE */
    dc_timing timing;
} dc_counter;

typedef struct dc_shock {
    int32_t at[3];
    float radius, speed;
    uint32_t start, ticks;
    uint32_t handle; /* of a ring's effect, in format 2 */
    bool push;       /* a ball that moves smoke of any age, and not a ring along the ground */
    bool in_step;    /* it came after its tick's commands. No part of a checkpoint */
} dc_shock;

/* What dc_ledger_copy copies as it is. */
typedef struct dc_ledger_head {
    dc_rules rules;
    uint32_t tick, serial;
    uint32_t live_count, finite_count, weather_count;
    uint32_t slots_made, free_slot;
    uint32_t counters_made, free_counters[DC_COUNTER_SIZES];
    uint32_t moved;                              /* the last tick in which an effect moved, or DC_NONE */
    uint32_t parent_life[DC_POOLED_GENERATIONS]; /* the longest that any parent has had, by generation */
    uint32_t longest_life;                       /* that any birth has had, with its descendants' on top */
    uint64_t promised_tiles, shocks_dropped;
    uint64_t origins_digest; /* of the live effects, since particles only know where they are from there */
    int32_t wind[3];         /* mm/s */
    dc_wind_past wind_past;
    uint32_t mark_ends; /* no mark's life ends before this tick */
    /* For late effects, and no part of a checkpoint: the last tick at whose start marks expired, and the one after the
     * last in which an effect moved below the terrain. */
    uint32_t marks_expired, sunk_until;
    uint32_t path_count, colored_count;
    uint32_t shock_count, room_count;
    bool rooms_moved;
    dc_list order, queues[DC_QUEUES];
} dc_ledger_head;

struct dc_ledger {
    dc_ledger_head head;
    dc_allocator allocator;
    const dc_pack *pack;
    dc_listener *listener;
    void *user;
    dc_live *lives;
    dc_source *sources; /* beside `lives` */
    dc_counter *counters;
    dc_path *paths; /* in no order */
    uint32_t path_capacity;
    dc_room *rooms; /* by rising number */
    uint32_t live_capacity, source_capacity, counter_capacity, room_capacity;
    dc_map slots; /* by handle */
    dc_marks marks[DC_MARK_RINGS];
    dc_ground ground;
    const dc_levels *levels;
    dc_layout layout;
    dc_shock shocks[DC_MAX_SHOCKS]; /* oldest first */
    dc_space space;                 /* only the public questions read it */
};

/* In format 2 smoke meets rings only once in so many ticks. A ring is then that many ticks wide, and stays until its
 * last part has been met. */
enum { DC_RING_TICKS = 4 };

static inline bool dc_rings_are_met(const dc_ledger *ledger) {
    return !ledger->ground.lags || ledger->head.tick % DC_RING_TICKS == 0;
}

/* Whether it reaches other effects' smoke only after DC_LAG_TICKS. */
static inline bool dc_shock_lags(const dc_ledger *ledger, const dc_shock *shock) {
    return ledger->ground.lags && !shock->push;
}

/* The marks of shared, culled and withheld effects are kept apart, so that none can push out another's. */
static inline uint32_t dc_mark_ring(uint32_t fields, uint32_t kind) {
    return kind + DC_MARK_KINDS * (fields & DC_IS_WITHHELD ? 2 : (fields & DC_IS_CULLED) != 0);
}

/* Particles first .. first + count - 1 of one emitter of one effect are due. */
typedef struct dc_births {
    uint32_t slot, emitter, first, count;
    bool burst;
    bool asked;     /* by an `emit` */
    uint32_t early; /* ticks of prewarming that they are owed. An emitter's prewarm ends with a count of 0 */
    uint32_t clock; /* ticks that the emitter has run */
    float rest,
        rest_step;  /* the share of the tick that is left when the first is born, and how much less for each next */
    float progress; /* through the emitter's cycle */
    const dc_scope *scope; /* for dc_spawn_prepare. The ledger leaves it NULL, since most births need none */
} dc_births;

typedef void dc_births_sink(void *user, const dc_births *births);

/* ---- ledger.c: slots and queues ---- */

/* Makes room for `effects` more live effects and `counters` more counters. */
bool dc_ledger_reserve(dc_ledger *ledger, size_t effects, size_t counters);

/* Makes room for the marks of optional effects. */
bool dc_ledger_reserve_optional(dc_ledger *ledger);

/* Takes a reserved slot for the effect and puts it last in order. Its queue and busy_until are kept. */
uint32_t dc_ledger_add(dc_ledger *ledger, const dc_live *live);
void dc_ledger_remove(dc_ledger *ledger, uint32_t slot);
void dc_ledger_set_handle(dc_ledger *ledger, uint32_t slot, uint32_t handle);
void dc_ledger_enqueue(dc_ledger *ledger, uint32_t slot, uint32_t queue);
void dc_ledger_keep_busy(dc_ledger *ledger, uint32_t slot, uint32_t until);
void dc_ledger_promise_craters(dc_ledger *ledger, dc_live *live, uint32_t craters);
void dc_ledger_clear(dc_ledger *ledger);
size_t dc_ledger_bytes(const dc_ledger *ledger);

/* Fills in what every notice about this effect has. */
dc_notice dc_live_notice(const dc_ledger *ledger, const dc_live *live, dc_notice_kind kind);
void dc_ledger_notify(const dc_ledger *ledger, const dc_notice *notice);
void dc_live_announce(const dc_ledger *ledger, const dc_live *live, dc_notice_kind kind);

/* A tick is dc_ledger_run_paths, dc_ledger_run_cues, the world's particles, dc_ledger_run_emitters and
 * dc_ledger_end_tick. */
void dc_ledger_end_tick(dc_ledger *ledger);

/* Its first part: the effects that have nothing more to do or to show leave their queues. */
void dc_ledger_retire_effects(dc_ledger *ledger);

/* ---- ledger_query.c ---- */

/* dc_ledger_reach for a viewer that has only the effects for which `has` holds, or all if that is NULL. Without
 * `banded` it is for one at full detail, which needs less. */
uint32_t dc_ledger_reach_of(const dc_ledger *ledger, bool banded, bool (*has)(void *user, const dc_live *live),
                            void *user);

/* Goes by the index of dc_ledger_mark, which must be in range. */
const dc_mark_record *dc_ledger_mark_record(const dc_ledger *ledger, dc_mark_kind kind, uint32_t index);

/* ---- ledger_apply.c ---- */

void dc_ledger_add_shock(dc_ledger *ledger, const dc_shock *shock);

/* Returns whether it lies below the terrain, where craters have a say. */
bool dc_live_find_floor(const dc_ledger *ledger, dc_live *live);

/* ---- path.c, pose.c and band.c: see path.h ---- */

/* Moves every effect that is under way. False if there was none. */
bool dc_ledger_run_paths(dc_ledger *ledger);
bool dc_ledger_run_paths_from(dc_ledger *ledger, uint32_t first); /* in `paths` */

/* Metres from the effect's origin. */
void dc_pose_offset(const dc_live *live, const dc_pose *pose, float offset[3]);

/* The vector from the effect to its end point, which without a `to` lies along its axis. */
void dc_live_line(const dc_pack *pack, const dc_live *live, const dc_pose *pose, float line[3]);

/* Where its last move put it, which a glide may not have reached yet, or where it has flown to. */
const dc_pose *dc_live_latest_pose(const dc_ledger *ledger, const dc_live *live);

/* False unless the effect is gliding behind its last move. Otherwise `arrived` is the effect as it will be there. */
bool dc_live_look_ahead(const dc_ledger *ledger, const dc_live *live, dc_live *arrived);

/* What decides a band: the line from `at` to `at` + `way`, in units. */
typedef struct dc_extent {
    int32_t at[3], way[3];
    uint32_t effect, scale; /* DC_NONE for a command that has no band */
} dc_extent;

dc_extent dc_live_extent(const dc_ledger *ledger, const dc_live *live);
dc_extent dc_command_extent(const dc_ledger *ledger, const dc_command *command); /* before it is applied */
void dc_extent_nearest(const dc_extent *extent, const int32_t camera[3], int32_t nearest[3]);
uint8_t dc_extent_band(const dc_rules *rules, const dc_pack *pack, const dc_extent *extent, const int32_t camera[3]);

/* ---- mark_life.c ---- */

/* Fills in a new mark's owner, and watches its life. */
void dc_mark_adopt(dc_ledger *ledger, const dc_live *live, dc_mark_record *mark);
void dc_mark_watch(dc_ledger *ledger, const dc_mark_record *mark);
void dc_mark_color(const dc_ledger *ledger, const dc_mark_record *mark, float color[4]);
void dc_ledger_expire_marks(dc_ledger *ledger);
void dc_ledger_remove_marks(dc_ledger *ledger, uint32_t handle);

/* The handle of the effect with that key, if one of its marks is still there; else 0. */
uint32_t dc_ledger_marker_of_key(const dc_ledger *ledger, uint32_t key);

/* ---- live.c: what follows from one live effect ---- */

/* Whether it has run a tick and has not finished. */
static inline bool dc_live_is_showing(const dc_ledger *ledger, const dc_live *live) {
    return live->start != ledger->head.tick && live->queue != DC_QUEUE_KEPT;
}

/* At `age` ticks, with a progress of 0. */
dc_scope dc_live_scope(const dc_pack *pack, const dc_live *live, uint32_t age);
dc_frame dc_pose_frame(const dc_pose *pose, uint32_t axis);

/* The axes that a dc_align stands for. */
dc_frame dc_live_frame(const dc_pack *pack, const dc_live *live, const dc_pose *pose, uint32_t align);

/* Where an emitter or a cue with this `align`, `anchor` and `offset` is, in metres from the effect's origin, and its
 * dc_align's axes. */
void dc_live_place(const dc_pack *pack, const dc_live *live, const dc_scope *scope, uint32_t align,
                   const dc_number anchor[3], const dc_number offset[3], float at[3], dc_frame *frame);

/* Its two halves: the place as measured from the effect, and then the effect's own on top. */
void dc_live_anchor(const dc_pack *pack, const dc_live *live, const dc_scope *scope, uint32_t align,
                    const dc_number anchor[3], const dc_number offset[3], float at[3], dc_frame *frame);
void dc_live_add_place(const dc_live *live, uint32_t align, const float offset[3], float at[3]);

/* dc_live_place, from wherever the offset is measured. */
void dc_live_offset(const dc_pack *pack, const dc_live *live, const dc_scope *scope, uint32_t align,
                    const dc_number offset[3], float at[3], dc_frame *frame);

/* dc_live_place for an emitter now, with its own rotation. */
void dc_emitter_place(const dc_ledger *ledger, uint32_t slot, const dc_plan *plan, float at[3], dc_frame *frame);

/* The unit vector that the event was aimed along, or the effect's own axis. */
void dc_live_heading(const dc_pack *pack, const dc_live *live, float heading[3]);
void dc_live_velocity(const dc_ledger *ledger, const dc_live *live, float velocity[3]);

/* The vector to the effect's end point from an emitter that is `at` metres from its origin. */
void dc_emitter_line(const dc_pack *pack, const dc_live *live, const float at[3], float line[3]);

/* What the keys of an emitter's particles are made from. */
static inline uint32_t dc_key_base(const dc_live *live, const dc_plan *plan) {
    return dc_mix32(dc_mix32(live->seed) + plan->name_hash);
}

/* ---- emission.c ---- */

dc_timing dc_emitter_timing(const dc_emission *emission, const dc_scope *scope);

/* The age of a root emitter's last birth with that timing, or DC_NONE. */
uint32_t dc_emitter_last_birth(const dc_plan *plan, const dc_timing *timing);

/* Whether the emitter is running `clock` ticks after its delay, and if so in which cycle and how far into it. */
bool dc_timing_locate(const dc_timing *timing, uint32_t cycles, uint32_t clock, uint32_t *cycle, uint32_t *within);

/* Whether the burst goes off `within` ticks into a cycle. It adds the share of that tick which is then left to
 * `rest`, which may be NULL. */
bool dc_burst_is_due(const dc_plan *plan, const dc_burst *burst, uint32_t within, float *rest);
uint32_t dc_burst_count(const dc_burst *burst, const dc_scope *scope, uint32_t luck);

/* What `rate` and `per_metre` add in one tick, in parts of DC_CARRY_ONE. */
uint64_t dc_flow(const dc_emission *emission, const dc_scope *scope, float metres);

/* The moments of the births that such a flow brings on top of `carry`, as dc_births has them. There is at least one. */
void dc_flow_moments(uint32_t carry, uint64_t flow, float *rest, float *rest_step);

/* The age at which the cue last goes off, or a fire's light burns out. DC_NONE or more means never. */
uint64_t dc_cue_last_work(const dc_cue *cue, const dc_scope *scope);

/* Works out when each emitter runs. Returns the age of the effect's last birth or cue, or DC_NONE. */
uint32_t dc_live_schedule(const dc_pack *pack, const dc_live *live, dc_counter *counters);

/* The longest life, in ticks, of what the emitter bears now; and the same with all of its descendants' on top. */
uint32_t dc_longest_life(const dc_plan *plan, const dc_scope *scope);
uint32_t dc_lineage_life(const dc_pack *pack, const dc_live *live, const dc_plan *plan, const dc_scope *scope,
                         uint32_t parent_life[DC_POOLED_GENERATIONS]);
bool dc_is_child_with_life_formula(const dc_plan *plan);
uint32_t dc_live_child_life(const dc_pack *pack, const dc_live *live);

/* `sink` may be NULL. */
void dc_ledger_run_emitters(dc_ledger *ledger, dc_births_sink *sink, void *user);

/* ---- cues.c ---- */

/* Sets off the effect's cues that are due at its present age. */
void dc_live_run_cues(dc_ledger *ledger, dc_live *live);
void dc_ledger_run_cues(dc_ledger *ledger);

/* Ticks for which a light or a screen kick goes on after it has gone off; DC_NONE for a light that lasts. */
uint32_t dc_cue_afterglow(const dc_cue *cue, const dc_scope *scope);

/* Ticks for which it still shows after dc_cue_last_work, whatever happens to its effect. */
uint32_t dc_cue_aftermath(const dc_cue *cue, const dc_scope *scope);

/* ---- checkpoint.c ---- */

/* dc_ledger_save for a ledger that runs `pack`: this one's own, or what dc_pack_cut_back made of it. */
dc_status dc_ledger_save_for(const dc_ledger *ledger, const dc_pack *pack, dc_bytes *bytes, dc_error *error);

/* A hash of all that a checkpoint holds, and one of the marks and the ground alone. */
uint64_t dc_ledger_hash(const dc_ledger *ledger);
uint64_t dc_ledger_surface_digest(const dc_ledger *ledger);

/* A hash of what every viewer has, which leaves out the optional effects. */
uint64_t dc_ledger_shared_hash(const dc_ledger *ledger);

#endif
