/* A ledger's life, its slots and queues, and its tick. */
#include "lib/base/float_mode.h"
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/optional.h"
#include "lib/sim/ledger/path.h"
#include "lib/sim/ledger/surroundings.h"
#include "lib/sim/maths/srgb.h"

static void empty_slots(dc_ledger *ledger) {
    dc_ledger_head *head = &ledger->head;
    head->live_count = head->finite_count = head->weather_count = 0;
    head->slots_made = head->counters_made = head->shock_count = 0;
    head->promised_tiles = head->origins_digest = 0;
    head->path_count = head->colored_count = 0;
    head->free_slot = head->moved = head->mark_ends = DC_NONE;
    memset(head->free_counters, 0xFF, sizeof head->free_counters);
    memset(&head->order, 0xFF, sizeof head->order);
    memset(head->queues, 0xFF, sizeof head->queues);
    dc_map_clear(&ledger->slots);
}

static bool size_marks(dc_ledger *ledger, uint32_t limit) {
    dc_mark_record *records = dc_allocate_raw(&ledger->allocator, (size_t)limit * DC_MARK_KINDS, sizeof *records);
    if (!records) {
        return false;
    }
    dc_release(&ledger->allocator, ledger->marks[0].records);
    dc_release(&ledger->allocator, ledger->marks[DC_MARK_KINDS].records);
    dc_ground_clear_dents(&ledger->ground);
    for (uint32_t ring = 0; ring < DC_MARK_RINGS; ring++) {
        ledger->marks[ring] = (dc_marks){ring < DC_MARK_KINDS ? records + (size_t)ring * limit : NULL, limit};
    }
    return true;
}

bool dc_ledger_reserve_optional(dc_ledger *ledger) {
    if (dc_ledger_has_optional(ledger)) {
        return true;
    }
    size_t limit = ledger->marks[0].limit;
    dc_mark_record *records =
        dc_allocate_raw(&ledger->allocator, limit * (DC_MARK_RINGS - DC_MARK_KINDS), sizeof *records);
    for (uint32_t ring = DC_MARK_KINDS; records && ring < DC_MARK_RINGS; ring++) {
        ledger->marks[ring].records = records + (ring - DC_MARK_KINDS) * limit;
    }
    return records != NULL;
}

dc_status dc_ledger_create(const dc_pack *pack, const dc_rules *rules, const dc_allocator *allocator,
                           dc_ledger **ledger, dc_error *error) {
    *ledger = NULL;
    if (!pack || !rules) {
        return DC_FAIL(error, DC_INVALID, "a pack and rules are required");
    }
    DC_TRY(dc_rules_check(rules, error));
    dc_ledger *made = dc_allocate(allocator, 1, sizeof *made);
    if (!made) {
        return DC_FAIL_MEMORY(error);
    }
    made->allocator = allocator ? *allocator : (dc_allocator){0};
    made->pack = pack->on_plain;
    made->ground.keeps_sheets = made->ground.lags = pack->tables.format >= 2;
    made->head = (dc_ledger_head){.rules = *rules, .wind = {550, 0, 200}, .wind_past.before = {550, 0, 200}};
    empty_slots(made);
    if (!size_marks(made, rules->mark_limit) || !dc_ledger_reserve(made, 8, 64)) {
        dc_ledger_destroy(made);
        return DC_FAIL_MEMORY(error);
    }
    *ledger = made;
    return DC_OK;
}

void dc_ledger_destroy(dc_ledger *ledger) {
    if (!ledger) {
        return;
    }
    dc_allocator allocator = ledger->allocator;
    dc_ground_free(&ledger->ground, &allocator);
    dc_map_free(&ledger->slots, &allocator);
    dc_release(&allocator, ledger->layout.placed);
    dc_release(&allocator, ledger->marks[DC_MARK_KINDS].records);
    void *blocks[] = {ledger->lives, ledger->sources, ledger->counters,
                      ledger->rooms, ledger->paths,   ledger->marks[0].records,
                      ledger};
    for (size_t i = 0; i < DC_COUNT(blocks); i++) {
        dc_release(&allocator, blocks[i]);
    }
}

size_t dc_ledger_bytes(const dc_ledger *ledger) {
    return sizeof *ledger + ledger->live_capacity * sizeof(dc_live) + ledger->source_capacity * sizeof(dc_source) +
           ledger->counter_capacity * sizeof(dc_counter) + ledger->room_capacity * sizeof(dc_room) +
           ledger->path_capacity * sizeof(dc_path) + ledger->slots.capacity * sizeof(dc_map_entry) +
           (size_t)ledger->marks[0].limit * (dc_ledger_has_optional(ledger) ? DC_MARK_RINGS : DC_MARK_KINDS) *
               sizeof(dc_mark_record);
}

void dc_ledger_listen(dc_ledger *ledger, dc_listener *listener, void *user) {
    ledger->listener = listener;
    ledger->user = user;
}

dc_notice dc_live_notice(const dc_ledger *ledger, const dc_live *live, dc_notice_kind kind) {
    return (dc_notice){.kind = kind,
                       .tick = ledger->head.tick,
                       .handle = live->handle,
                       .effect = live->effect,
                       .fields = live->fields,
                       .tag = live->tag,
                       .key = live->key,
                       .emitter = DC_NONE,
                       .at = dc_position_metres(live->pose.at),
                       .hidden = live->hidden != 0};
}

void dc_ledger_notify(const dc_ledger *ledger, const dc_notice *notice) {
    if (ledger->listener) {
        ledger->listener(ledger->user, notice);
    }
}

void dc_live_announce(const dc_ledger *ledger, const dc_live *live, dc_notice_kind kind) {
    if (ledger->listener) {
        dc_notice notice = dc_live_notice(ledger, live, kind);
        ledger->listener(ledger->user, &notice);
    }
}

/* ---- Lists. `field` is the offset of the links in a dc_live. ---- */

static dc_links *links_of(dc_ledger *ledger, uint32_t slot, size_t field) {
    return (dc_links *)(void *)((char *)&ledger->lives[slot] + field);
}

static void link_after(dc_ledger *ledger, dc_list *list, size_t field, uint32_t previous, uint32_t slot) {
    uint32_t *forward = previous == DC_NONE ? &list->first : &links_of(ledger, previous, field)->next;
    *links_of(ledger, slot, field) = (dc_links){previous, *forward};
    *(*forward == DC_NONE ? &list->last : &links_of(ledger, *forward, field)->previous) = slot;
    *forward = slot;
}

static void unlink_slot(dc_ledger *ledger, dc_list *list, size_t field, uint32_t slot) {
    dc_links links = *links_of(ledger, slot, field);
    *(links.previous == DC_NONE ? &list->first : &links_of(ledger, links.previous, field)->next) = links.next;
    *(links.next == DC_NONE ? &list->last : &links_of(ledger, links.next, field)->previous) = links.previous;
}

static void join_queue(dc_ledger *ledger, uint32_t slot) {
    dc_live *live = &ledger->lives[slot];
    dc_list *queue = &ledger->head.queues[live->queue];
    uint32_t previous = queue->last;
    while (live->queue == DC_QUEUE_BUSY && previous != DC_NONE && ledger->lives[previous].serial > live->serial) {
        previous = ledger->lives[previous].queued.previous;
    }
    link_after(ledger, queue, offsetof(dc_live, queued), previous, slot);
    ledger->head.finite_count += live->queue != DC_QUEUE_KEPT && live->busy_until != DC_NONE;
}

static void leave_queue(dc_ledger *ledger, uint32_t slot) {
    const dc_live *live = &ledger->lives[slot];
    unlink_slot(ledger, &ledger->head.queues[live->queue], offsetof(dc_live, queued), slot);
    ledger->head.finite_count -= live->queue != DC_QUEUE_KEPT && live->busy_until != DC_NONE;
}

void dc_ledger_enqueue(dc_ledger *ledger, uint32_t slot, uint32_t queue) {
    if (ledger->lives[slot].queue != queue) {
        leave_queue(ledger, slot);
        ledger->lives[slot].queue = (uint16_t)queue;
        join_queue(ledger, slot);
    }
}

void dc_ledger_keep_busy(dc_ledger *ledger, uint32_t slot, uint32_t until) {
    dc_live *live = &ledger->lives[slot];
    dc_ledger_enqueue(ledger, slot, DC_QUEUE_BUSY);
    ledger->head.finite_count += (uint32_t)((until != DC_NONE) - (live->busy_until != DC_NONE));
    live->busy_until = until;
}

void dc_ledger_promise_craters(dc_ledger *ledger, dc_live *live, uint32_t craters) {
    if (craters != live->craters) {
        ledger->head.promised_tiles += ((uint64_t)craters - live->craters) * dc_dent_tiles(live->crater_radius);
        live->craters = (uint8_t)craters;
    }
}

/* ---- Slots ---- */

bool dc_ledger_reserve(dc_ledger *ledger, size_t effects, size_t counters) {
    const dc_allocator *allocator = &ledger->allocator;
    size_t slots = ledger->head.live_count + effects;
    return dc_reserve(allocator, &ledger->lives, &ledger->live_capacity, slots, sizeof(dc_live)) &&
           dc_reserve(allocator, &ledger->sources, &ledger->source_capacity, slots, sizeof(dc_source)) &&
           dc_reserve(allocator, &ledger->counters, &ledger->counter_capacity, ledger->head.counters_made + counters,
                      sizeof(dc_counter)) &&
           dc_map_reserve(&ledger->slots, allocator, slots);
}

static uint32_t counter_size(const dc_ledger *ledger, const dc_live *live) {
    uint32_t size = 0;
    while (1U << size < ledger->pack->tables.effects[live->effect].emitters.count) {
        size++;
    }
    return size;
}

static uint64_t origin_hash(const dc_live *live) {
    uint64_t hash = dc_mix64(0, (uint64_t)live->handle << 32 | live->seed);
    hash = dc_mix64(hash, (uint64_t)live->effect << 32 | (uint32_t)live->origin[0]);
    return dc_mix64(hash, (uint64_t)(uint32_t)live->origin[1] << 32 | (uint32_t)live->origin[2]);
}

static void find_tint(dc_live *live) {
    bool colored = (live->fields & DC_HAS_COLOR) != 0;
    dc_parts color = colored ? dc_packed_field(&live->packed, DC_HAS_COLOR) : (dc_parts){{0}};
    for (int i = 0; i < 4; i++) {
        double part = color.of[i] / 255.0;
        live->tint[i] =
            colored ? (uint16_t)dc_round((i < 3 ? dc_srgb_to_linear(part) : (float)part) * DC_COLOR_ONE) : DC_COLOR_ONE;
    }
}

uint32_t dc_ledger_add(dc_ledger *ledger, const dc_live *live) {
    dc_ledger_head *head = &ledger->head;
    uint32_t slot = head->free_slot;
    if (slot == DC_NONE) {
        slot = head->slots_made++;
    } else {
        head->free_slot = ledger->lives[slot].order.next;
    }
    if (head->free_slot != DC_NONE) {
        dc_prefetch(&ledger->lives[head->free_slot], sizeof(dc_live));
        dc_prefetch(&ledger->sources[head->free_slot], 0);
    }
    dc_live *added = &ledger->lives[slot];
    *added = *live;
    uint32_t size = counter_size(ledger, live);
    added->counters = head->free_counters[size];
    if (added->counters == DC_NONE) {
        added->counters = head->counters_made;
        head->counters_made += 1U << size;
    } else {
        head->free_counters[size] = ledger->counters[added->counters].born;
    }
    if (head->free_counters[size] != DC_NONE) {
        dc_prefetch(ledger->counters + head->free_counters[size], sizeof(dc_counter) << size);
    }
    memset(ledger->counters + added->counters, 0, sizeof(dc_counter) << size);
    added->craters = 0;
    dc_ledger_promise_craters(ledger, added, live->craters);
    ledger->sources[slot] = (dc_source){{live->origin[0], live->origin[1], live->origin[2]}, live->handle};
    dc_map_put(&ledger->slots, live->handle, slot);
    link_after(ledger, &head->order, offsetof(dc_live, order), head->order.last, slot);
    join_queue(ledger, slot);
    find_tint(added);
    if (live->fields & DC_IS_WITHHELD) {
        dc_ledger_expect_lives(ledger, live->effect);
    }
    head->colored_count += (live->fields & DC_HAS_COLOR) != 0;
    head->live_count++;
    head->origins_digest += origin_hash(live);
    head->weather_count += ledger->pack->effect_plans[live->effect].has_weather;
    return slot;
}

void dc_ledger_remove(dc_ledger *ledger, uint32_t slot) {
    dc_ledger_head *head = &ledger->head;
    dc_live *live = &ledger->lives[slot];
    dc_ledger_promise_craters(ledger, live, 0);
    leave_queue(ledger, slot);
    unlink_slot(ledger, &head->order, offsetof(dc_live, order), slot);
    dc_map_remove(&ledger->slots, live->handle);
    uint32_t size = counter_size(ledger, live);
    ledger->counters[live->counters].born = head->free_counters[size];
    head->free_counters[size] = live->counters;
    live->order.next = head->free_slot;
    live->horizon = 0; /* for dc_ledger_reach_of */
    head->free_slot = slot;
    dc_path_close(ledger, live);
    head->colored_count -= (live->fields & DC_HAS_COLOR) != 0;
    head->live_count--;
    head->origins_digest -= origin_hash(live);
    head->weather_count -= ledger->pack->effect_plans[live->effect].has_weather;
}

void dc_ledger_set_handle(dc_ledger *ledger, uint32_t slot, uint32_t handle) {
    dc_live *live = &ledger->lives[slot];
    ledger->head.origins_digest -= origin_hash(live);
    dc_map_remove(&ledger->slots, live->handle);
    live->handle = ledger->sources[slot].handle = handle;
    dc_map_put(&ledger->slots, handle, slot);
    ledger->head.origins_digest += origin_hash(live);
}

void dc_ledger_clear(dc_ledger *ledger) {
    for (uint32_t slot = ledger->head.order.first; slot != DC_NONE; slot = ledger->lives[slot].order.next) {
        if (ledger->lives[slot].queue != DC_QUEUE_KEPT) {
            dc_live_announce(ledger, &ledger->lives[slot], DC_NOTICE_FINISHED);
        }
    }
    empty_slots(ledger);
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        dc_marks_clear(&ledger->marks[ring]);
    }
    dc_ground_clear_dents(&ledger->ground);
}

/* ---- The tick ---- */

void dc_ledger_retire_effects(dc_ledger *ledger) {
    uint32_t tick = ledger->head.tick;
    for (uint32_t slot = ledger->head.queues[DC_QUEUE_BUSY].first, next = 0; slot != DC_NONE; slot = next) {
        dc_live *live = &ledger->lives[slot];
        next = live->queued.next;
        if (tick >= live->busy_until) {
            dc_ledger_promise_craters(ledger, live, 0);
            live->shows_until = DC_MAX(live->shows_until, tick);
            dc_ledger_enqueue(ledger, slot, live->shows_until % DC_WHEEL);
        }
    }
    for (uint32_t slot = ledger->head.queues[tick % DC_WHEEL].first, next = 0; slot != DC_NONE; slot = next) {
        const dc_live *live = &ledger->lives[slot];
        next = live->queued.next;
        if (next != DC_NONE) {
            dc_prefetch(&ledger->lives[next], offsetof(dc_live, pose));
        }
        if (tick < live->shows_until) {
            continue;
        }
        dc_prefetch(&ledger->slots.entries[dc_map_home(&ledger->slots, live->handle)], 0);
        dc_prefetch(ledger->counters + live->counters, 0);
        dc_live_announce(ledger, live, DC_NOTICE_FINISHED);
        if ((ledger->pack->tables.effects[live->effect].flags & DC_EFFECT_KEPT) && live->stop == DC_NONE) {
            dc_ledger_enqueue(ledger, slot, DC_QUEUE_KEPT);
        } else {
            dc_ledger_remove(ledger, slot);
        }
    }
}

void dc_ledger_end_tick(dc_ledger *ledger) {
    dc_ledger_head *head = &ledger->head;
    dc_ledger_retire_effects(ledger);
    head->tick++;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < head->shock_count; i++) {
        const dc_shock *shock = &ledger->shocks[i];
        uint32_t age = head->tick - shock->start;
        uint32_t lagging = DC_MAX(shock->ticks, DC_LAG_TICKS + 1) + DC_RING_TICKS - 1;
        if (age < (dc_shock_lags(ledger, shock) ? lagging : shock->ticks)) {
            ledger->shocks[kept++] = *shock;
        }
    }
    head->shock_count = kept;
    for (uint32_t i = 0; head->rooms_moved && i < head->room_count; i++) {
        dc_room_place(&ledger->rooms[i], &ledger->rooms[i].shape, false);
    }
    head->rooms_moved = false;
    dc_ground_end_tick(&ledger->ground);
    dc_layout_end_tick(&ledger->layout);
    dc_ledger_expire_marks(ledger);
}

DC_NOINLINE static void run_until(dc_ledger *ledger, uint32_t tick) {
    dc_ledger_head *head = &ledger->head;
    while (head->tick < tick) {
        bool travelling = dc_ledger_run_paths(ledger);
        dc_ledger_run_cues(ledger);
        dc_ledger_run_emitters(ledger, NULL, NULL);
        dc_ledger_end_tick(ledger);
        if (!travelling && head->finite_count == 0 && head->shock_count == 0 && ledger->ground.digs.count == 0 &&
            head->queues[DC_QUEUE_BUSY].first == DC_NONE) {
            head->tick = DC_MIN(tick, head->mark_ends);
            dc_ledger_expire_marks(ledger);
        }
    }
}

void dc_ledger_advance(dc_ledger *ledger, uint32_t tick) {
    dc_float_mode mode = dc_float_enter();
    run_until(ledger, tick);
    dc_float_leave(mode);
}

void dc_ledger_step(dc_ledger *ledger) {
    dc_ledger_advance(ledger, ledger->head.tick + 1);
}

/* ---- Copying ---- */

static bool copy_array(const dc_allocator *allocator, void *to, uint32_t *capacity, const void *from, size_t count,
                       size_t size) {
    if (!dc_reserve(allocator, to, capacity, count, size)) {
        return false;
    }
    void *items = NULL;
    memcpy(&items, to, sizeof items);
    if (count > 0) {
        memcpy(items, from, count * size);
    }
    return true;
}

static bool copy_slots(dc_ledger *to, const dc_ledger *from) {
    const dc_allocator *allocator = &to->allocator;
    const dc_ledger_head *head = &from->head;
    if (!copy_array(allocator, &to->lives, &to->live_capacity, from->lives, head->slots_made, sizeof(dc_live)) ||
        !copy_array(allocator, &to->sources, &to->source_capacity, from->sources, head->slots_made,
                    sizeof(dc_source)) ||
        !copy_array(allocator, &to->counters, &to->counter_capacity, from->counters, head->counters_made,
                    sizeof(dc_counter)) ||
        !copy_array(allocator, &to->paths, &to->path_capacity, from->paths, head->path_count, sizeof(dc_path)) ||
        !copy_array(allocator, &to->rooms, &to->room_capacity, from->rooms, head->room_count, sizeof(dc_room)) ||
        !dc_map_reserve(&to->slots, allocator, from->slots.capacity / 2)) {
        return false;
    }
    if (to->slots.capacity == from->slots.capacity) {
        memcpy(to->slots.entries, from->slots.entries, from->slots.capacity * sizeof(dc_map_entry));
        return true;
    }
    dc_map_clear(&to->slots);
    for (uint32_t slot = head->order.first; slot != DC_NONE; slot = from->lives[slot].order.next) {
        dc_map_put(&to->slots, from->lives[slot].handle, slot);
    }
    return true;
}

DC_NOINLINE static bool copy_state(dc_ledger *to, const dc_ledger *from) {
    uint32_t limit = from->head.rules.mark_limit;
    if (to->marks[0].limit != limit && !size_marks(to, limit)) {
        return false;
    }
    if (dc_ledger_has_optional(from) && !dc_ledger_reserve_optional(to)) {
        return false;
    }
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        if (!dc_marks_copy(&to->marks[ring], &to->ground, &to->allocator, &from->marks[ring])) {
            return false;
        }
    }
    if (!dc_ground_copy_terrain(&to->ground, &to->allocator, &from->ground) ||
        !dc_ground_reserve(&to->ground, &to->allocator, (size_t)from->head.promised_tiles) || !copy_slots(to, from)) {
        return false;
    }
    if (!dc_layout_copy(&to->layout, &to->allocator, &from->layout)) {
        return false;
    }
    dc_ledger_choose_plans(to);
    to->levels = to->levels ? to->levels : from->levels;
    to->ground.changed = from->ground.changed;
    to->ground.digs.count = from->ground.digs.count;
    memcpy(to->ground.digs.of, from->ground.digs.of, from->ground.digs.count * sizeof(dc_dig));
    memcpy(to->shocks, from->shocks, from->head.shock_count * sizeof(dc_shock));
    to->head = from->head;
    return true;
}

dc_status dc_ledger_copy(dc_ledger *to, const dc_ledger *from, dc_error *error) {
    if (to->pack->hash != from->pack->hash) {
        return DC_FAIL(error, DC_MISMATCH, "the two ledgers use different packs");
    }
    dc_float_mode mode = dc_float_enter();
    bool copied = to == from || copy_state(to, from);
    dc_float_leave(mode);
    if (!copied) {
        empty_slots(to);
        to->head.room_count = 0;
        return DC_FAIL_MEMORY(error);
    }
    return DC_OK;
}
