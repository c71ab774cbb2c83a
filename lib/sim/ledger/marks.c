#include "lib/sim/ledger/marks.h"

#include "lib/sim/maths/maths.h"

static uint64_t pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static uint64_t mark_hash(const dc_mark_record *mark) {
    uint32_t facing = (uint32_t)(uint8_t)mark->normal.u << 16 | (uint32_t)(uint8_t)mark->normal.v << 8 | mark->dents;
    uint64_t hash = dc_mix64(mark->part, pair((uint32_t)mark->at[0], (uint32_t)mark->at[1]));
    hash = dc_mix64(hash, pair((uint32_t)mark->at[2], facing));
    hash = dc_mix64(hash, pair(dc_bits(mark->radius), dc_bits(mark->depth)));
    hash = dc_mix64(hash, pair(mark->cue, mark->handle));
    const dc_mark_owner *owner = &mark->owner;
    for (int i = 0; i < 4 && owner->fields; i++) {
        uint32_t other = i < 3 ? (uint16_t)owner->offset[i] : owner->attach ^ dc_mix32(owner->key);
        hash = dc_mix64(hash, pair((uint32_t)owner->tint[i] << 16 | (uint16_t)owner->orientation[i], other));
    }
    return dc_mix64(hash, pair(mark->tick, mark->seed));
}

static dc_dent dent_of(const dc_mark_record *mark) {
    return (dc_dent){mark->at[0], mark->at[2], mark->radius, mark->depth, mark->seed};
}

static void dig(dc_ground *ground, const dc_mark_record *mark, int sign) {
    if (mark->dents) {
        const dc_dent shape = dent_of(mark);
        dc_ground_dig(ground, &shape, sign);
    }
}

static void dent(dc_ground *ground, const dc_mark_record *mark, int sign) {
    if (mark->dents) {
        const dc_dent shape = dent_of(mark);
        dc_ground_dent(ground, &shape, sign);
    }
}

void dc_marks_add(dc_marks *marks, dc_ground *ground, const dc_mark_record *mark) {
    dc_mark_record *place = &marks->records[marks->added % marks->limit];
    if (marks->count == marks->limit) {
        marks->digest -= mark_hash(place);
        dig(ground, place, -1);
    } else {
        marks->count++;
    }
    *place = *mark;
    marks->added++;
    marks->digest += mark_hash(mark);
    dig(ground, mark, 1);
}

static void reverse(dc_mark_record *records, uint32_t count) {
    for (uint32_t i = 0; i < count / 2; i++) {
        dc_mark_record other = records[count - 1 - i];
        records[count - 1 - i] = records[i];
        records[i] = other;
    }
}

void dc_marks_remove(dc_marks *marks, dc_ground *ground, bool (*goes)(void *user, const dc_mark_record *mark),
                     void *user) {
    uint32_t oldest = (uint32_t)((marks->added - marks->count) % marks->limit);
    uint32_t kept = 0;
    uint32_t newer = 0; /* of those kept, how many lie before the oldest */
    for (uint32_t i = 0; i < marks->count; i++) {
        const dc_mark_record *mark = &marks->records[i];
        if (goes(user, mark)) {
            marks->digest -= mark_hash(mark);
            dig(ground, mark, -1);
        } else {
            marks->records[kept++] = *mark;
            newer += i < oldest;
        }
    }
    if (kept == marks->count) {
        return;
    }
    if (newer > 0) {
        reverse(marks->records, newer);
        reverse(marks->records + newer, kept - newer);
        reverse(marks->records, kept);
    }
    marks->added = marks->count = kept;
}

void dc_marks_rename(dc_marks *marks, uint32_t tick, uint32_t handle, uint32_t new_handle) {
    for (uint64_t number = marks->added; number > marks->added - marks->count; number--) {
        dc_mark_record *mark = &marks->records[(number - 1) % marks->limit];
        if (mark->tick < tick) {
            return;
        }
        if (mark->handle == handle) {
            marks->digest -= mark_hash(mark);
            mark->handle = new_handle;
            marks->digest += mark_hash(mark);
        }
    }
}

void dc_marks_clear(dc_marks *marks) {
    *marks = (dc_marks){.records = marks->records, .limit = marks->limit};
}

static bool same_mark(const dc_mark_record *a, const dc_mark_record *b) {
    return memcmp(a, b, offsetof(dc_mark_record, dents) + sizeof a->dents) == 0;
}

/* Marks start at place 0 and close up when some are removed, so the places in use are the first `count`. */
bool dc_marks_copy(dc_marks *to, dc_ground *ground, const dc_allocator *allocator, const dc_marks *from) {
    if (to->added == from->added && to->digest == from->digest) {
        return true;
    }
    for (; to->count > from->count; to->count--) {
        dent(ground, &to->records[to->count - 1], -1);
    }
    to->added = UINT64_MAX; /* equal to no other, should memory run out */
    for (uint32_t i = 0; i < from->count; i++) {
        const dc_mark_record *mark = &from->records[i];
        if (i < to->count && same_mark(&to->records[i], mark)) {
            continue;
        }
        if (mark->dents && !dc_ground_reserve(ground, allocator, dc_dent_tiles(mark->radius))) {
            return false;
        }
        if (i < to->count) {
            dent(ground, &to->records[i], -1);
        } else {
            to->count++;
        }
        to->records[i] = *mark;
        dent(ground, mark, 1);
    }
    to->added = from->added;
    to->digest = from->digest;
    return true;
}
