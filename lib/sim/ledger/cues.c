/* Sets off cues: marks, craters, shocks and side requests. Lights and screen kicks keep no state, and are worked out
 * from the effect's age when they are read. */
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/path.h"
#include "lib/sim/ledger/periods.h"
#include "lib/sim/ledger/surroundings.h"
#include "lib/sim/maths/maths.h"

enum {
    CRATER_HEIGHT = 76, /* units: the last whole one under 1.2 m */
    DENT_DEPTH = 224    /* units: a blast further below the terrain than this leaves it alone */
};

static float figure(const dc_cue *cue, const dc_scope *scope, int index) {
    return dc_clampf(dc_evaluate(scope, cue->figure[index]), 0.0F, DC_MAX_MAGNITUDE);
}

uint32_t dc_cue_afterglow(const dc_cue *cue, const dc_scope *scope) {
    if (cue->kind == DC_CUE_LIGHT) {
        float life = dc_evaluate(scope, cue->figure[1]);
        return life < 0.0F ? DC_NONE : dc_ticks(life, 1, 1U << 29);
    }
    if (cue->kind == DC_CUE_IGNITE && scope->tables->format >= 2) {
        return dc_ticks(figure(cue, scope, 1), 1, 1U << 29);
    }
    if (cue->kind != DC_CUE_SCREEN) {
        return 0;
    }
    /* By e^-7 a kick is a thousandth of what it was. */
    float fall = cue->mode == DC_SCREEN_GAS ? figure(cue, scope, 0) : 7.0F;
    return dc_ticks(fall / dc_maxf(figure(cue, scope, 1), 0.001F), 1, DC_MAX_HORIZON);
}

/* A stop puts a fire's light out, and new values change its life. So it keeps its effect busy while it burns, where
 * any other light or kick is left to run its course. */
static bool is_tended(const dc_cue *cue, const dc_scope *scope) {
    return cue->kind == DC_CUE_LIGHT && cue->mode == DC_LIGHT_FIRE && !dc_number_varies(scope->tables, cue->figure[1]);
}

uint32_t dc_cue_aftermath(const dc_cue *cue, const dc_scope *scope) {
    uint32_t afterglow = is_tended(cue, scope) ? 0 : dc_cue_afterglow(cue, scope);
    return afterglow == DC_NONE ? 0 : afterglow;
}

static uint64_t fine_every(const dc_cue *cue) {
    return (uint64_t)((int64_t)cue->every * DC_FINE_TICK + cue->every_rest);
}

uint64_t dc_cue_age(const dc_cue *cue, uint32_t repeats) {
    return cue->at + dc_period_tick(fine_every(cue), repeats);
}

uint32_t dc_cue_repeats(const dc_cue *cue, uint32_t age) {
    return dc_period_repeats(fine_every(cue), age - cue->at);
}

uint64_t dc_cue_last_work(const dc_cue *cue, const dc_scope *scope) {
    if (cue->when.code && !dc_number_varies(scope->tables, cue->when) && dc_evaluate(scope, cue->when) == 0.0F) {
        return 0;
    }
    if (cue->times == 0 || (cue->kind == DC_CUE_LIGHT && dc_evaluate(scope, cue->figure[1]) < 0.0F)) {
        return DC_NONE;
    }
    return dc_cue_age(cue, cue->times - 1) + (is_tended(cue, scope) ? dc_cue_afterglow(cue, scope) : 0);
}

static bool is_due(const dc_cue *cue, uint32_t age) {
    if (age <= cue->at || cue->times == 1) {
        return age == cue->at;
    }
    uint32_t repeats = dc_cue_repeats(cue, age);
    return dc_cue_age(cue, repeats) == age && (cue->times == 0 || repeats < cue->times);
}

/* One cue that is going off. */
typedef struct firing {
    dc_ledger *ledger;
    dc_live *live;
    const dc_cue *cue;
    const dc_scope *scope;
    int32_t at[3];
    dc_frame frame;
    const dc_mark_place *place; /* of a mark or a crater, in format 2 */
} firing;

static dc_notice notice_of(const firing *fire, dc_notice_kind kind) {
    dc_notice notice = dc_live_notice(fire->ledger, fire->live, kind);
    notice.at = dc_position_metres(fire->at);
    return notice;
}

static void leave_mark(const firing *fire, dc_mark_kind kind, dc_mark_record mark) {
    dc_ledger *ledger = fire->ledger;
    const dc_tables *tables = &ledger->pack->tables;
    mark.cue = (uint32_t)(fire->cue - tables->cues);
    mark.handle = fire->live->handle;
    mark.tick = ledger->head.tick;
    mark.in_step = mark.tick != fire->live->start;
    uint32_t index = mark.cue - tables->effects[fire->live->effect].cues.first;
    mark.seed = dc_mix32(fire->live->seed + ((mark.tick - fire->live->start) * DC_MAX_CUES + index) * DC_GOLDEN);
    dc_mark_adopt(ledger, fire->live, &mark);
    dc_marks_add(&ledger->marks[dc_mark_ring(fire->live->fields, kind)], &ledger->ground, &mark);
    if (ledger->listener) {
        dc_notice notice = notice_of(fire, DC_NOTICE_MARK);
        dc_mark_pose(ledger, &mark, &notice.at, &notice.direction);
        notice.mark = kind;
        notice.radius = mark.radius;
        notice.depth = mark.depth;
        dc_ledger_notify(ledger, &notice);
    }
}

static dc_direction facing_of(const firing *fire) {
    dc_direction normal = {0, 0};
    const float *up = fire->frame.axis[1];
    if (up[1] != 1.0F) {
        dc_quantise_direction((dc_vec3){up[0], up[1], up[2]}, &normal);
    }
    return normal;
}

static void fire_mark(const firing *fire) {
    dc_mark_record mark = {.at = {fire->at[0], fire->at[1], fire->at[2]}, .normal = facing_of(fire)};
    mark = fire->place ? fire->place->mark : mark;
    mark.radius = figure(fire->cue, fire->scope, 0);
    if (mark.radius > 0.0F) {
        leave_mark(fire, (dc_mark_kind)fire->cue->mode, mark);
    }
}

static void fire_crater(const firing *fire) {
    dc_live *live = fire->live;
    dc_notice request = notice_of(fire, DC_NOTICE_CRATER);
    request.radius = dc_minf(figure(fire->cue, fire->scope, 0), live->crater_radius);
    request.depth = figure(fire->cue, fire->scope, 1);
    bool on_face = fire->place && !fire->place->on_plain;
    if (live->craters == 0 || (!on_face && fire->at[1] - live->floor > CRATER_HEIGHT) || request.radius == 0.0F) {
        return;
    }
    dc_ledger_promise_craters(fire->ledger, live, live->craters - 1U);
    int32_t terrain = dc_terrain_height(&fire->ledger->ground, fire->at[0], fire->at[2]) / DC_FINE_PER_UNIT;
    bool dents = !(live->fields & DC_HAS_FLOOR) && fire->at[1] >= terrain - DENT_DEPTH;
    dc_mark_record mark = {.at = {fire->at[0], live->floor, fire->at[2]},
                           .radius = request.radius,
                           .depth = request.depth,
                           .dents = dents};
    if (on_face) {
        mark = fire->place->mark;
        mark.radius = request.radius;
        mark.depth = request.depth;
    }
    leave_mark(fire, DC_MARK_CRATER, mark);
    dc_ledger_notify(fire->ledger, &request);
}

static void fire_blast_front(const firing *fire) {
    dc_notice request = notice_of(fire, DC_NOTICE_BLAST_FRONT);
    float *figures[] = {&request.speed,        &request.lethal,     &request.injury,    &request.push,
                        &request.glass_radius, &request.cone_angle, &request.cone_range};
    for (int i = 0; i < (int)DC_COUNT(figures); i++) {
        *figures[i] = figure(fire->cue, fire->scope, i);
    }
    float heading[3];
    dc_live_heading(fire->ledger->pack, fire->live, heading);
    request.direction = (dc_vec3){heading[0], heading[1], heading[2]};
    request.blinding = (fire->cue->mode & DC_BLAST_BLINDING) != 0;
    request.hot_parts = (fire->cue->mode & DC_BLAST_HOT_PARTS) != 0;
    dc_ledger_notify(fire->ledger, &request);
}

static void fire_ignite(const firing *fire) {
    dc_notice request = notice_of(fire, DC_NOTICE_IGNITE);
    uint32_t ticks = dc_cue_afterglow(fire->cue, fire->scope);
    request.duration = (float)ticks / (float)DC_TICK_RATE;
    request.radius = figure(fire->cue, fire->scope, 0);
    if (request.radius > 0.0F) {
        fire->live->shows_until = DC_MAX(fire->live->shows_until, fire->ledger->head.tick + ticks);
        dc_ledger_notify(fire->ledger, &request);
    }
}

static void fire_shock(const firing *fire) {
    dc_shock shock = {.at = {fire->at[0], fire->at[1], fire->at[2]},
                      .radius = figure(fire->cue, fire->scope, 0),
                      .speed = figure(fire->cue, fire->scope, 1),
                      .start = fire->ledger->head.tick,
                      .ticks = dc_ticks(figure(fire->cue, fire->scope, 2), 1, DC_MAX_HORIZON),
                      .handle = fire->live->handle,
                      .in_step = fire->ledger->head.tick != fire->live->start};
    dc_ledger_add_shock(fire->ledger, &shock);
}

static void fire_notice(const firing *fire) {
    dc_notice notice = notice_of(fire, DC_NOTICE_CUE);
    notice.emitter = (uint32_t)(fire->cue - fire->ledger->pack->tables.cues);
    dc_ledger_notify(fire->ledger, &notice);
}

const char *dc_notice_name(const dc_notice *notice, const dc_pack *pack) {
    bool named = notice->kind == DC_NOTICE_CUE && notice->emitter < pack->tables.cues_count;
    return named ? pack->tables.strings + pack->tables.cues[notice->emitter].name : NULL;
}

static void locate(firing *fire) {
    const dc_cue *cue = fire->cue;
    const dc_live *live = fire->live;
    float at[3];
    dc_live_place(fire->ledger->pack, live, fire->scope, cue->align, cue->anchor, cue->offset, at, &fire->frame);
    for (int i = 0; i < 3; i++) {
        int32_t units = live->origin[i] + dc_round(at[i] * (float)DC_UNITS_PER_METRE);
        fire->at[i] = DC_MAX(-DC_MAX_UNITS, DC_MIN(units, DC_MAX_UNITS));
    }
    if (fire->ledger->layout.level && cue->kind != DC_CUE_MARK) {
        dc_point wanted = dc_point_at(fire->at, (const float[3]){0});
        dc_point reached = dc_live_reach(fire->ledger, live, &wanted);
        dc_point_units(&reached, fire->at);
    }
}

/* In the `when` of a mark or a crater, the height is taken from the surface that it would lie on. */
static bool find_surface(firing *fire, dc_mark_place *place) {
    const dc_cue *cue = fire->cue;
    bool crater = cue->kind == DC_CUE_CRATER;
    dc_scope scope = *fire->scope;
    scope.height = 0.0F;
    if (dc_evaluate(fire->scope, cue->when) == 0.0F && dc_evaluate(&scope, cue->when) == 0.0F) {
        return false;
    }
    locate(fire);
    bool burnt = crater || cue->mode == DC_MARK_SCORCH;
    float radius = crater ? 0.0F : figure(cue, fire->scope, 0);
    dc_mark_search search = {.at = {fire->at[0], fire->at[1], fire->at[2]},
                             .normal =
                                 burnt && (fire->live->fields & DC_HAS_NORMAL) ? fire->live->normal : facing_of(fire),
                             .reach = burnt ? dc_maxf(radius, CRATER_HEIGHT * DC_UNIT) : radius,
                             .on_floor = cue->align == DC_ALIGN_FLOOR,
                             .any_surface = burnt};
    bool found = dc_find_mark_place(fire->ledger, fire->live, &search, place);
    fire->place = place;
    scope.height = place->gap;
    return found && dc_evaluate(&scope, cue->when) != 0.0F;
}

static void fire_cue(firing *fire) {
    static void (*const actions[DC_CUE_COUNT])(const firing *) = {
        [DC_CUE_MARK] = fire_mark,     [DC_CUE_CRATER] = fire_crater, [DC_CUE_BLAST_FRONT] = fire_blast_front,
        [DC_CUE_IGNITE] = fire_ignite, [DC_CUE_SHOCK] = fire_shock,   [DC_CUE_NOTICE] = fire_notice};
    const dc_cue *cue = fire->cue;
    dc_live *live = fire->live;
    if (!actions[cue->kind]) {
        uint32_t end = fire->ledger->head.tick + dc_cue_aftermath(cue, fire->scope);
        live->shows_until = DC_MAX(live->shows_until, end);
        return;
    }
    if (!fire->place) {
        locate(fire);
    }
    actions[cue->kind](fire);
}

void dc_live_run_cues(dc_ledger *ledger, dc_live *live) {
    const dc_tables *tables = &ledger->pack->tables;
    dc_slice cues = tables->effects[live->effect].cues;
    uint32_t age = ledger->head.tick - live->start;
    for (uint32_t i = 0; i < cues.count; i++) {
        const dc_cue *cue = &tables->cues[cues.first + i];
        if (is_due(cue, age)) {
            /* Gameplay goes by where the game last put the effect, and not by how far it has glided. */
            dc_live arrived;
            bool requests = cue->kind == DC_CUE_CRATER || cue->kind == DC_CUE_BLAST_FRONT || cue->kind == DC_CUE_IGNITE;
            dc_live *placed = requests && dc_live_look_ahead(ledger, live, &arrived) ? &arrived : live;
            dc_scope scope = dc_live_scope(ledger->pack, placed, age);
            firing fire = {.ledger = ledger, .live = placed, .cue = cue, .scope = &scope};
            dc_mark_place place;
            bool seeks = tables->format >= 2 &&
                         (cue->kind == DC_CUE_MARK || (cue->kind == DC_CUE_CRATER && ledger->layout.level));
            if (seeks ? find_surface(&fire, &place) : dc_evaluate(&scope, cue->when) != 0.0F) {
                fire_cue(&fire);
            }
            live->craters = placed->craters;
            live->shows_until = placed->shows_until;
        }
    }
}

void dc_ledger_run_cues(dc_ledger *ledger) {
    /* This is a tick's first walk of the queue, and in a crowded match each link misses the cache. A second walker
     * comes from the far end until they meet, so that two misses are waited for at once. */
    uint32_t ahead = ledger->head.queues[DC_QUEUE_BUSY].last;
    for (uint32_t slot = ledger->head.queues[DC_QUEUE_BUSY].first; slot != DC_NONE;) {
        dc_live *live = &ledger->lives[slot];
        if (ahead != DC_NONE) {
            dc_prefetch(&ledger->lives[ahead].effect, 0);
            ahead = ahead == slot || ahead == live->queued.next ? DC_NONE : ledger->lives[ahead].queued.previous;
        }
        uint32_t age = ledger->head.tick - live->start;
        /* An effect's first cues went off when it was played. */
        if (age <= ledger->pack->effect_plans[live->effect].last_cue && age != 0 && ledger->head.tick < live->stop &&
            !(live->path && dc_live_path(ledger, live)->stopping)) {
            dc_live_run_cues(ledger, live);
        }
        slot = live->queued.next;
    }
}
