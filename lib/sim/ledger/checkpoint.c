/* Checkpoints: the walk over all of a ledger's fields. */
#include "lib/base/float_mode.h"
#include "lib/base/prefetch.h"
#include "lib/sim/ledger/optional.h"
#include "lib/sim/ledger/walk_level.h"
#include "lib/sim/ledger/walk_travel.h"

static void walk_rules(walk *w, dc_rules *rules) {
    rules->seed = wide(w, rules->seed);
    position(w, rules->band_distance, NULL);
    for (int i = 0; i < DC_BAND_COUNT; i++) {
        rules->band_scale[i] = count(w, rules->band_scale[i], DC_SCALE_ONE);
    }
    uint32_t *counts[] = {&rules->band_radii, &rules->cap_count, &rules->cap_ticks, &rules->cap_scale,
                          &rules->mark_limit};
    for (size_t i = 0; i < DC_COUNT(counts); i++) {
        *counts[i] = count(w, *counts[i], UINT32_MAX);
    }
    rules->cap_distance = offset(w, rules->cap_distance, 0, DC_MAX_UNITS);
    rules->cap_height = since_format(w, 2) ? offset(w, rules->cap_height, 0, DC_MAX_UNITS) : 0;
}

static void walk_head(walk *w, dc_ledger_head *head) {
    w->tick = head->tick = count(w, head->tick, DC_LAST_TICK);
    head->serial = count(w, head->serial, UINT32_MAX);
    head->moved = moment(w, head->moved);
    for (int i = 0; i < 3; i++) {
        head->wind[i] = offset(w, head->wind[i], 0, DC_MAX_SPEED);
    }
    for (int i = 0; i < DC_POOLED_GENERATIONS; i++) {
        head->parent_life[i] = count(w, head->parent_life[i], DC_MAX_HORIZON);
    }
    head->longest_life = since_format(w, 2) ? count(w, head->longest_life, DC_MAX_HORIZON) : 0;
    dc_walk_wind(w, &head->wind_past);
    head->shock_count = count(w, head->shock_count, DC_MAX_SHOCKS);
}

static void walk_shock(walk *w, dc_shock *shock) {
    position(w, shock->at, NULL);
    shock->radius = real(w, shock->radius, DC_UNIT, 65536.0F);
    shock->speed = real(w, shock->speed, -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE);
    shock->start = past(w, shock->start);
    shock->ticks = count(w, shock->ticks - 1, DC_MAX_HORIZON) + 1;
    shock->push = count(w, shock->push, 1) != 0;
    shock->handle = since_format(w, 2) ? count(w, shock->handle, UINT32_MAX) : 0;
}

static void walk_digs(walk *w, const dc_digs *digs, dc_digs *walked) {
    walked->count = since_format(w, 2) ? count(w, digs->count, DC_MOST_DIGS) : 0;
    for (uint32_t i = 0, oldest = 2 * DC_LAG_TICKS; i < walked->count; oldest = walked->of[i++].age) {
        dc_dig dig = w->reader ? (dc_dig){{0}} : digs->of[i];
        dig.dent.x = offset(w, dig.dent.x, 0, DC_MAX_UNITS);
        dig.dent.z = offset(w, dig.dent.z, 0, DC_MAX_UNITS);
        dig.dent.radius = real(w, dig.dent.radius, 0.0F, DC_MAX_CRATER_RADIUS);
        dig.dent.depth = real(w, dig.dent.depth, 0.0F, DC_MAX_MAGNITUDE);
        dig.dent.seed = word(w, dig.dent.seed);
        dig.age = (uint8_t)count(w, dig.age, oldest);
        dig.fills = count(w, dig.fills, 1) != 0;
        walked->of[i] = dig;
    }
}

static void walk_enclosure(walk *w, uint32_t *number, dc_enclosure *shape) {
    *number = count(w, *number, DC_MAX_ENCLOSURES - 1);
    position(w, shape->center, NULL);
    position(w, shape->half_size, NULL);
    orientation(w, shape->orientation);
    shape->leak = count(w, shape->leak, UINT32_MAX);
    shape->opening_count = count(w, shape->opening_count, DC_MAX_OPENINGS);
    for (uint32_t i = 0; i < shape->opening_count; i++) {
        dc_opening *opening = &shape->openings[i];
        opening->face = count(w, opening->face, 5);
        opening->rate = count(w, opening->rate + 1, UINT32_MAX) - 1;
        for (int k = 0; k < 2; k++) {
            opening->center[k] = offset(w, opening->center[k], 0, DC_MAX_UNITS);
            opening->half_size[k] = offset(w, opening->half_size[k], 0, DC_MAX_UNITS);
        }
    }
}

static bool walk_solid(walk *w, bool solid) {
    return since_format(w, 2) && count(w, solid, 1) != 0;
}

/* Marks that follow one another are often alike, so each is told from the one before. */
static void walk_mark(walk *w, dc_mark_record *mark, const dc_mark_record *before) {
    position(w, mark->at, before->at);
    direction(w, &mark->normal);
    mark->cue = count(w, mark->cue, UINT32_MAX);
    require(w, mark->cue < w->pack->tables.cues_count);
    mark->handle = before->handle + count(w, mark->handle - before->handle, UINT32_MAX);
    mark->tick = before->tick + count(w, mark->tick - before->tick, UINT32_MAX);
    mark->seed = word(w, mark->seed);
    mark->part = w->in_level ? count(w, mark->part, DC_MAX_LEVEL_PARTS) : 0;
    dc_walk_mark_owner(w, &mark->owner);
    uint32_t flags = count(w, (uint32_t)mark->dents | (uint32_t)(dc_bits(mark->depth) != 0) << 1, 3);
    mark->dents = flags & 1U;
    mark->radius = real(w, mark->radius, 0.0F, mark->dents ? DC_MAX_CRATER_RADIUS : DC_MAX_MAGNITUDE);
    mark->depth = flags & 2U ? real(w, mark->depth, 0.0F, DC_MAX_MAGNITUDE) : 0.0F;
}

static void walk_packed(walk *w, dc_packed *packed, uint32_t fields) {
    for (const dc_field_row *row; (row = dc_next_field(&fields)) != NULL;) {
        const dc_kind_form *form = &dc_kind_forms[row->kind];
        dc_parts parts = dc_packed_get(packed, row);
        for (unsigned i = 0; i < form->parts; i++) {
            parts.of[i] = form->is_signed ? offset(w, parts.of[i], 0, (int32_t)form->most)
                                          : (int32_t)count(w, (uint32_t)parts.of[i], form->most);
        }
        dc_packed_put(packed, row, parts);
    }
}

static void walk_event(walk *w, dc_live *live) {
    live->handle = count(w, live->handle, UINT32_MAX);
    live->serial = live->handle - count(w, live->handle - live->serial, UINT32_MAX);
    live->seed = word(w, live->seed);
    uint32_t known = since_format(w, 2) ? DC_ALL_FIELDS : DC_FORMAT_1_FIELDS;
    live->fields = count(w, live->fields & known, known);
    live->variant = (uint8_t)count(w, live->variant, DC_MAX_VARIANTS - 1);
    live->tag = live->fields & DC_HAS_TAG ? count(w, live->tag, UINT32_MAX) : 0;
    live->key = live->fields & DC_HAS_KEY ? count(w, live->key, UINT32_MAX) : 0;
    live->attach = live->fields & DC_HAS_ATTACH ? count(w, live->attach, UINT32_MAX) : 0;
    live->scale = (uint16_t)(live->fields & DC_HAS_SCALE ? count(w, live->scale, DC_MAX_SCALE) : DC_SCALE_ONE);
    live->given_floor = live->fields & DC_HAS_FLOOR ? offset(w, live->given_floor, 0, DC_MAX_UNITS) : 0;
    if (live->fields & DC_HAS_NORMAL) {
        direction(w, &live->normal);
    }
    position(w, live->origin, NULL);
    walk_packed(w, &live->packed, live->fields & DC_FORMAT_2_FIELDS);
}

static void walk_progress(walk *w, dc_live *live) {
    live->start = past(w, live->start);
    live->stop = moment(w, live->stop);
    live->busy_until = moment(w, live->busy_until);
    live->shows_until = moment(w, live->shows_until);
    live->horizon = count(w, live->horizon, (DC_MAX_GENERATIONS + 1) * DC_MAX_HORIZON);
    live->child_life = count(w, live->child_life - 1, DC_MAX_HORIZON - 1) + 1;
    live->emit = count(w, live->emit, DC_MAX_EMIT);
    uint32_t stage = count(w, live->queue < DC_WHEEL ? 0U : live->queue - DC_WHEEL + 1U, 2);
    live->queue = (uint16_t)(stage == 0 ? live->shows_until % DC_WHEEL : stage - 1 + DC_WHEEL);
    require(w, live->shows_until != DC_NONE && (live->queue == DC_QUEUE_BUSY || live->busy_until != DC_NONE));
    live->craters = (uint8_t)count(w, live->craters, DC_MAX_CUES);
    if (live->craters) {
        live->crater_radius = real(w, live->crater_radius, 0.0F, DC_MAX_CRATER_RADIUS);
    }
    dc_walk_pose(w, &live->pose, live->origin);
    live->floor = offset(w, live->floor, live->pose.at[1], DC_MAX_UNITS);
    live->on_ground = count(w, live->on_ground, 1) != 0;
    for (int i = 0; i < 3 && w->in_level; i++) {
        live->lift[i] = (int16_t)offset(w, live->lift[i], 0, DC_LEVEL_GRID);
    }
    live->moved = moment(w, live->moved);
    if (live->moved != DC_NONE) {
        live->move_gap = count(w, live->move_gap - 1, UINT16_MAX) + 1;
        dc_walk_pose(w, &live->was, live->pose.at);
        live->jumped = since_format(w, 2) && count(w, live->jumped, 1);
    }
}

static bool walk_live(walk *w, dc_live *live, dc_counter counters[DC_MAX_EMITTERS]) {
    const dc_tables *tables = &w->pack->tables;
    live->effect = (uint16_t)count(w, live->effect, DC_MAX_EFFECTS);
    if (!require(w, live->effect < tables->effects_count)) {
        return false;
    }
    const dc_effect *effect = &tables->effects[live->effect];
    walk_event(w, live);
    walk_progress(w, live);
    for (uint32_t i = 0; i < effect->values.count; i++) {
        const dc_value *value = &tables->values[effect->values.first + i];
        live->values[i] = real(w, live->values[i], value->least, value->most);
    }
    for (uint32_t i = 0; i < effect->emitters.count; i++) {
        uint64_t both = wide(w, (uint64_t)counters[i].born << 1 | (counters[i].carry != 0));
        counters[i].born = (uint32_t)(both >> 1);
        counters[i].carry = both & 1U ? count(w, counters[i].carry, DC_CARRY_ONE - 1) : 0;
    }
    return !w->reader || !w->reader->failed;
}

/* ---- Writing and hashing. The walks get copies, since they store back what they are given. ---- */

static void tell_live(walk *w, const dc_ledger *ledger, dc_live live, dc_counter counters[DC_MAX_EMITTERS]) {
    memcpy(counters, ledger->counters + live.counters,
           w->pack->tables.effects[live.effect].emitters.count * sizeof *counters);
    live.serial = w->shared_only ? 0 : live.serial;
    walk_live(w, &live, counters);
    dc_path path;
    if (live.path) {
        path = *dc_live_path(ledger, &live);
    }
    dc_walk_path(w, &live, &path);
}

void dc_live_save(const dc_ledger *ledger, const dc_live *live, dc_writer *out) {
    walk w = {.writer = out, .tick = ledger->head.tick, .pack = ledger->pack, .in_level = ledger->layout.level != NULL};
    dc_counter counters[DC_MAX_EMITTERS];
    tell_live(&w, ledger, *live, counters);
}

/* In a crowded match the effects lie all over memory. The next one was asked for a turn ago, so its links are at hand.
 */
DC_INLINE void fetch_ahead(const dc_ledger *ledger, uint32_t next) {
    if (next != DC_NONE) {
        const dc_live *live = &ledger->lives[next];
        dc_prefetch(ledger->counters + live->counters,
                    ledger->pack->tables.effects[live->effect].emitters.count * sizeof(dc_counter));
        if (live->order.next != DC_NONE) {
            dc_prefetch(&ledger->lives[live->order.next], sizeof *live);
        }
    }
}

static void tell_state(walk *w, const dc_ledger *ledger) {
    dc_ledger_head head = ledger->head;
    if (w->shared_only) {
        head.serial = head.live_count = head.longest_life = 0;
        head.moved = DC_NONE;
        memset(head.parent_life, 0, sizeof head.parent_life);
    }
    walk_rules(w, &head.rules);
    tell_level(w, &ledger->layout);
    /* Format 1 keeps no shock whose front has stopped. */
    dc_shock shocks[DC_MAX_SHOCKS];
    uint32_t kept = 0;
    for (const dc_shock *shock = ledger->shocks; shock < ledger->shocks + ledger->head.shock_count; shock++) {
        if (since_format(w, 2) || head.tick - shock->start < shock->ticks) {
            shocks[kept++] = *shock;
        }
    }
    head.shock_count = kept;
    walk_head(w, &head);
    for (uint32_t i = 0; i < kept; i++) {
        walk_shock(w, &shocks[i]);
    }
    dc_digs digs;
    walk_digs(w, &ledger->ground.digs, &digs);
    wide(w, head.room_count);
    for (uint32_t i = 0; i < head.room_count; i++) {
        dc_room room = ledger->rooms[i];
        walk_enclosure(w, &room.number, &room.shape);
        walk_solid(w, room.solid);
    }
    wide(w, head.live_count);
    dc_counter counters[DC_MAX_EMITTERS];
    for (uint32_t slot = head.order.first; slot != DC_NONE; slot = ledger->lives[slot].order.next) {
        fetch_ahead(ledger, ledger->lives[slot].order.next);
        if (!w->shared_only || !(ledger->lives[slot].fields & DC_OPTIONAL_FIELDS)) {
            tell_live(w, ledger, ledger->lives[slot], counters);
        }
    }
}

static void tell_ground(walk *w, const dc_ledger *ledger) {
    dc_tell_terrain(w, ledger);
    for (uint32_t ring = 0; ring < (since_format(w, 2) ? DC_MARK_RINGS : DC_MARK_KINDS); ring++) {
        const dc_marks *marks = &ledger->marks[ring];
        /* Format 1 has one ring of each kind, which takes as many of the others' marks as fit. */
        uint32_t total = since_format(w, 2) ? marks->count : dc_ledger_mark_count(ledger, (dc_mark_kind)ring);
        total = DC_MIN(total, marks->limit);
        dc_mark_record before = {0};
        wide(w, total);
        for (uint32_t i = 0; i < total; i++) {
            dc_mark_record mark =
                i < marks->count ? *dc_marks_at(marks, i) : *dc_ledger_mark_record(ledger, (dc_mark_kind)ring, i);
            walk_mark(w, &mark, &before);
            before = mark;
        }
    }
}

static uint64_t shared_surface_digest(const dc_ledger *ledger) {
    uint64_t hash = dc_mix64(0, dc_ledger_ground_digest(ledger));
    for (int kind = 0; kind < DC_MARK_KINDS; kind++) {
        hash = dc_mix64(hash, ledger->marks[kind].digest);
    }
    return hash;
}

uint64_t dc_ledger_surface_digest(const dc_ledger *ledger) {
    uint64_t hash = shared_surface_digest(ledger);
    for (int ring = DC_MARK_KINDS; ring < DC_MARK_RINGS; ring++) {
        hash += ledger->marks[ring].digest;
    }
    return hash;
}

uint64_t dc_ledger_shared_hash(const dc_ledger *ledger) {
    walk w = {.pack = ledger->pack, .shared_only = ledger->pack->tables.format >= 2};
    tell_state(&w, ledger);
    return dc_mix64(w.hash, shared_surface_digest(ledger));
}

uint64_t dc_ledger_hash(const dc_ledger *ledger) {
    walk w = {.pack = ledger->pack};
    tell_state(&w, ledger);
    return dc_mix64(w.hash, dc_ledger_surface_digest(ledger));
}

dc_status dc_ledger_save(const dc_ledger *ledger, dc_bytes *bytes, dc_error *error) {
    return dc_ledger_save_for(ledger, ledger->pack, bytes, error);
}

dc_status dc_ledger_save_for(const dc_ledger *ledger, const dc_pack *pack, dc_bytes *bytes, dc_error *error) {
    DC_ASSERT(pack->tables.effects_count == ledger->pack->tables.effects_count);
    dc_writer writer = {.allocator = ledger->allocator};
    walk w = {.writer = &writer, .pack = pack};
    wide(&w, pack->tables.format);
    word(&w, (uint32_t)pack->hash);
    tell_state(&w, ledger);
    tell_ground(&w, ledger);
    return dc_writer_finish(&writer, bytes, error);
}

/* ---- Reading, into a fresh ledger ---- */

static dc_status damaged(const walk *w, dc_error *error) {
    return DC_FAIL(error, DC_DAMAGED, "the checkpoint is damaged at byte %lu", (unsigned long)w->reader->at);
}

static dc_status apply_read(walk *w, dc_ledger *ledger, const dc_command *command, dc_error *error) {
    dc_status status = w->reader->failed ? DC_DAMAGED : dc_ledger_apply(ledger, command, error);
    return status == DC_OK || status == DC_NO_MEMORY ? status : damaged(w, error);
}

/* A live effect that has been read, and is in no ledger yet. */
typedef struct newcomer {
    dc_live live;
    dc_path path;
    bool travels;
    dc_counter counters[DC_MAX_EMITTERS];
} newcomer;

static bool read_live(walk *w, newcomer *read) {
    read->live = (dc_live){0};
    read->path = (dc_path){0};
    if (!walk_live(w, &read->live, read->counters)) {
        return false;
    }
    read->travels = dc_walk_path(w, &read->live, &read->path);
    return !w->reader->failed && !((read->live.fields & DC_OPTIONAL_FIELDS) &&
                                   (read->live.craters > 0 || dc_effect_shared_because(w->pack, read->live.effect)));
}

static dc_status add_live(dc_ledger *ledger, newcomer *read, dc_error *error) {
    if (!dc_ledger_reserve(ledger, 1, DC_MAX_EMITTERS) || (read->travels && !dc_path_reserve(ledger)) ||
        ((read->live.fields & DC_OPTIONAL_FIELDS) && !dc_ledger_reserve_optional(ledger))) {
        return DC_FAIL_MEMORY(error);
    }
    uint32_t slot = dc_ledger_add(ledger, &read->live);
    if (read->travels) {
        read->path.slot = slot;
        *dc_path_open(ledger, slot) = read->path;
    }
    dc_live_schedule(ledger->pack, &read->live, read->counters);
    memcpy(ledger->counters + ledger->lives[slot].counters, read->counters,
           ledger->pack->tables.effects[read->live.effect].emitters.count * sizeof *read->counters);
    return DC_OK;
}

static dc_status read_lives(walk *w, dc_ledger *ledger, dc_error *error) {
    newcomer read = {0};
    uint64_t next_serial = 0;
    for (uint32_t left = count(w, 0, DC_MAX_LIVE); left > 0; left--) {
        if (!read_live(w, &read) || read.live.serial < next_serial || dc_ledger_live(ledger, read.live.handle)) {
            return damaged(w, error);
        }
        next_serial = (uint64_t)read.live.serial + 1;
        DC_TRY(add_live(ledger, &read, error));
    }
    return DC_OK;
}

dc_status dc_ledger_admit(dc_ledger *ledger, const dc_command *arrival, dc_error *error) {
    dc_reader reader = {dc_command_state(arrival), arrival->count};
    walk w = {.reader = &reader, .tick = ledger->head.tick, .pack = ledger->pack};
    w.in_level = ledger->layout.level != NULL;
    newcomer read = {0};
    if (!read_live(&w, &read) || reader.at != reader.size || read.live.handle != arrival->handle ||
        !(read.live.fields & DC_IS_CULLED) || ledger->head.live_count >= DC_MAX_LIVE) {
        return DC_FAIL(error, DC_INVALID, "the state of the arriving effect %u is malformed",
                       (unsigned)arrival->handle);
    }
    if (dc_ledger_live(ledger, arrival->handle)) {
        return DC_OK;
    }
    read.live.serial = ledger->head.serial;
    read.live.band = arrival->band;
    read.live.hidden = arrival->hidden;
    DC_TRY(add_live(ledger, &read, error));
    ledger->head.serial++;
    if (read.live.queue != DC_QUEUE_KEPT) {
        dc_live_announce(ledger, &read.live, DC_NOTICE_STARTED);
    }
    return DC_OK;
}

static dc_status read_marks(walk *w, dc_ledger *ledger, dc_marks *marks, dc_error *error) {
    dc_mark_record before = {0};
    for (uint32_t left = count(w, 0, marks->limit); left > 0; left--) {
        dc_mark_record mark = {0};
        walk_mark(w, &mark, &before);
        bool optional = marks >= ledger->marks + DC_MARK_KINDS;
        if (w->reader->failed || (optional && mark.dents)) {
            return damaged(w, error);
        }
        if ((optional && !dc_ledger_reserve_optional(ledger)) ||
            (mark.dents && !dc_ground_reserve(&ledger->ground, &ledger->allocator, dc_dent_tiles(mark.radius)))) {
            return DC_FAIL_MEMORY(error);
        }
        dc_marks_add(marks, &ledger->ground, &mark);
        dc_mark_watch(ledger, &mark);
        before = mark;
    }
    return DC_OK;
}

DC_NOINLINE static dc_status read_state(walk *w, dc_ledger *ledger, const dc_ledger *old, dc_error *error) {
    DC_TRY(read_level(w, ledger, old, error));
    walk_head(w, &ledger->head);
    for (uint32_t i = 0; i < ledger->head.shock_count; i++) {
        walk_shock(w, &ledger->shocks[i]);
    }
    dc_digs digs = {0};
    walk_digs(w, &digs, &digs);
    for (uint32_t left = count(w, 0, DC_MAX_ENCLOSURES); left > 0; left--) {
        dc_enclosure shape = {0};
        dc_command command = {.op = DC_OP_ENCLOSE, .enclosure = &shape};
        walk_enclosure(w, &command.handle, &shape);
        command.fields = walk_solid(w, false) ? DC_IS_SOLID : 0;
        DC_TRY(apply_read(w, ledger, &command, error));
    }
    DC_TRY(read_lives(w, ledger, error));
    if (!dc_read_terrain(w, ledger)) {
        return DC_FAIL_MEMORY(error);
    }
    for (int ring = 0; ring < (since_format(w, 2) ? DC_MARK_RINGS : DC_MARK_KINDS); ring++) {
        DC_TRY(read_marks(w, ledger, &ledger->marks[ring], error));
    }
    if (w->reader->failed || w->reader->at != w->reader->size) {
        return damaged(w, error);
    }
    ledger->ground.changed.any = false;
    ledger->ground.digs = digs;
    uint64_t tiles = ledger->head.promised_tiles;
    bool reserved = tiles < UINT32_MAX && dc_ground_reserve(&ledger->ground, &ledger->allocator, (size_t)tiles);
    return reserved ? DC_OK : DC_FAIL_MEMORY(error);
}

uint64_t dc_checkpoint_level(const void *bytes, size_t size) {
    dc_reader reader = {bytes, size};
    dc_pack any = {.tables.format = dc_get_at_most(&reader, DC_PACK_FORMAT)};
    walk w = {.reader = &reader, .pack = &any};
    dc_rules rules = {0};
    word(&w, 0);
    walk_rules(&w, &rules);
    return since_format(&w, 2) ? wide(&w, 0) : 0;
}

dc_status dc_ledger_load(dc_ledger *ledger, const void *bytes, size_t size, dc_error *error) {
    dc_reader reader = {bytes, size};
    walk w = {.reader = &reader, .pack = ledger->pack};
    uint64_t format = wide(&w, 0);
    if (format > DC_PACK_FORMAT) {
        return DC_FAIL(error, DC_TOO_NEW, "the checkpoint is from a newer detcord");
    }
    if (word(&w, 0) != (uint32_t)ledger->pack->hash || format != ledger->pack->tables.format) {
        return DC_FAIL(error, DC_DAMAGED, "the checkpoint is damaged, or was taken with another pack");
    }
    dc_rules rules = {0};
    walk_rules(&w, &rules);
    if (reader.failed || dc_rules_check(&rules, NULL) != DC_OK) {
        return damaged(&w, error);
    }
    dc_ledger *fresh = NULL;
    DC_TRY(dc_ledger_create(ledger->pack, &rules, &ledger->allocator, &fresh, error));
    dc_float_mode mode = dc_float_enter();
    dc_status status = read_state(&w, fresh, ledger, error);
    dc_float_leave(mode);
    if (status == DC_OK) {
        dc_ledger_listen(fresh, ledger->listener, ledger->user);
        fresh->space = ledger->space;
        dc_ledger old = *ledger;
        *ledger = *fresh;
        *fresh = old;
    }
    dc_ledger_destroy(fresh);
    return status;
}
