/* What a mark keeps of its effect, and how it goes: at the end of its life, or with a stop that says `now`. */
#include "lib/base/support.h"
#include "lib/sim/ledger/ledger_state.h"

enum { ON_THE_FLOOR = DC_UNITS_PER_METRE / 4 };

/* What a travelling or raised effect leaves on the floor under it is not on its entity. */
static bool rides(const dc_live *live, const dc_cue *cue) {
    bool left_behind = live->moved != DC_NONE || live->pose.at[1] - live->floor > ON_THE_FLOOR;
    return (live->fields & DC_HAS_ATTACH) && cue->kind == DC_CUE_MARK && !(cue->align == DC_ALIGN_FLOOR && left_behind);
}

void dc_mark_adopt(dc_ledger *ledger, const dc_live *live, dc_mark_record *mark) {
    const dc_tables *tables = &ledger->pack->tables;
    const dc_cue *cue = &tables->cues[mark->cue];
    if (tables->format == 1) {
        return;
    }
    dc_mark_owner *owner = &mark->owner;
    owner->fields = (uint16_t)(live->fields & (DC_HAS_KEY | (cue->keeps_color ? 0 : DC_HAS_COLOR)));
    owner->key = live->key;
    if (owner->fields & DC_HAS_COLOR) {
        memcpy(owner->tint, live->tint, sizeof owner->tint);
    }
    if (rides(live, cue)) {
        owner->fields |= DC_HAS_ATTACH;
        owner->attach = live->attach;
        dc_frame frame = dc_pose_frame(&live->pose, tables->effects[live->effect].axis);
        float rotation[4];
        dc_frame_to_quaternion(&frame, rotation);
        for (int i = 0; i < 4; i++) {
            owner->orientation[i] = (int16_t)dc_round(rotation[i] * DC_ROTATION_ONE);
        }
        for (int i = 0; i < 3; i++) {
            owner->offset[i] = (int16_t)DC_MAX(-INT16_MAX, DC_MIN(mark->at[i] - live->pose.at[i], INT16_MAX));
        }
    }
    dc_mark_watch(ledger, mark);
}

/* The first tick at whose start the mark is gone. */
static uint32_t end_of(const dc_ledger *ledger, const dc_mark_record *mark) {
    uint32_t life = ledger->pack->tables.cues[mark->cue].life;
    return life ? (uint32_t)DC_MIN((uint64_t)mark->tick + life + 1, DC_NONE) : DC_NONE;
}

void dc_mark_watch(dc_ledger *ledger, const dc_mark_record *mark) {
    uint32_t end = end_of(ledger, mark);
    ledger->head.mark_ends = DC_MIN(ledger->head.mark_ends, end);
}

void dc_mark_color(const dc_ledger *ledger, const dc_mark_record *mark, float color[4]) {
    const dc_cue *cue = &ledger->pack->tables.cues[mark->cue];
    for (int i = 0; i < 4; i++) {
        color[i] =
            cue->color[i] * (mark->owner.fields & DC_HAS_COLOR ? (float)mark->owner.tint[i] / DC_COLOR_ONE : 1.0F);
    }
    uint32_t left = end_of(ledger, mark) - ledger->head.tick;
    if (cue->life && left < cue->fade) {
        color[3] *= (float)left / (float)cue->fade;
    }
}

static bool has_ended(void *user, const dc_mark_record *mark) {
    dc_ledger *ledger = user;
    if (end_of(ledger, mark) <= ledger->head.tick) {
        return true;
    }
    dc_mark_watch(ledger, mark);
    return false;
}

void dc_ledger_expire_marks(dc_ledger *ledger) {
    if (ledger->head.tick < ledger->head.mark_ends) {
        return;
    }
    ledger->head.mark_ends = DC_NONE;
    ledger->head.marks_expired = ledger->head.tick;
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        dc_marks_remove(&ledger->marks[ring], &ledger->ground, has_ended, ledger);
    }
}

static bool has_handle(void *user, const dc_mark_record *mark) {
    return mark->handle == *(const uint32_t *)user;
}

void dc_ledger_remove_marks(dc_ledger *ledger, uint32_t handle) {
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        dc_marks_remove(&ledger->marks[ring], &ledger->ground, has_handle, &handle);
    }
}

uint32_t dc_ledger_marker_of_key(const dc_ledger *ledger, uint32_t key) {
    for (const dc_marks *marks = ledger->marks; marks < ledger->marks + DC_MARK_RINGS; marks++) {
        for (uint32_t i = 0; i < marks->count; i++) {
            const dc_mark_record *mark = &marks->records[i];
            if ((mark->owner.fields & DC_HAS_KEY) && mark->owner.key == key) {
                return mark->handle;
            }
        }
    }
    return 0;
}
