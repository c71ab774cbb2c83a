/* The ledger's marks, as patches. */
#include "lib/draw/drawer.h"
#include "lib/sim/ledger/surroundings.h"

#define CRATER_SPREAD 1.65F /* a crater's texture covers its rim and the soil thrown past it */

/* One kind of mark with one texture. Marks in a row mostly face the same way and have the same colour, so those of the
 * last are kept. */
typedef struct marking {
    dc_draw_batch call;
    float spread;
    const dc_mark_record *faced, *colored; /* whose axes and colour these are, or NULL */
    float normal[3], right[3], up[3];
    dc_skin skin;
} marking;

static void find_axes(marking *run, dc_vec3 normal) {
    memcpy(run->normal, (float[3]){(float)normal.x, (float)normal.y, (float)normal.z}, sizeof run->normal);
    dc_draw_cross(dc_absf(run->normal[1]) < 0.9F ? (float[3]){0, 1, 0} : (float[3]){0, 0, -1}, run->normal, run->right);
    dc_draw_normalise(run->right);
    dc_draw_cross(run->normal, run->right, run->up);
}

static void find_skin(const dc_ledger *ledger, marking *run, const dc_mark_record *mark) {
    bool plain = !(mark->owner.fields & DC_HAS_COLOR) && ledger->pack->tables.cues[mark->cue].life == 0;
    if (plain && run->colored != NULL && run->colored->cue == mark->cue) {
        return;
    }
    float color[4];
    dc_mark_color(ledger, mark, color);
    for (int channel = 0; channel < 4; channel++) {
        run->skin.color[channel] = (uint16_t)(dc_clampf(color[channel] * DC_COLOR_ONE, 0.0F, 65535.0F) + 0.5F);
    }
    run->colored = plain ? mark : NULL;
}

static void draw_mark(dc_drawer *drawer, marking *run, const dc_mark_record *mark, uint32_t drape) {
    const double unit = 1.0 / DC_UNITS_PER_METRE;
    dc_vec3 at = {mark->at[0] * unit, mark->at[1] * unit, mark->at[2] * unit};
    dc_vec3 normal;
    if (mark->part != 0) {
        dc_mark_pose(drawer->ledger, mark, &at, &normal);
    }
    const dc_vec3 *eye = &drawer->options.camera.eye;
    dc_patch patch = {.at = {(float)(at.x - eye->x), (float)(at.y - eye->y), (float)(at.z - eye->z)}};
    bool attached = (mark->owner.fields & DC_HAS_ATTACH) != 0;
    if (attached) {
        dc_draw_ride_mark(drawer, &mark->owner, &patch);
    }
    float radius = run->spread * mark->radius;
    if (!(radius > 0.0F) || !dc_frustum_sees(&drawer->frustum, patch.at, 1.42F * radius + mark->depth)) {
        drawer->culled++;
        return;
    }
    if (mark->part != 0) {
        find_axes(run, normal);
        run->faced = NULL;
    } else if (run->faced == NULL || run->faced->normal.u != mark->normal.u || run->faced->normal.v != mark->normal.v) {
        find_axes(run, dc_direction_vector(mark->normal));
        run->faced = mark;
    }
    find_skin(drawer->ledger, run, mark);
    patch.skin = run->skin;
    float angle = dc_draw(mark->seed, DC_DRAW_ANGLE);
    float cosine = dc_cos(angle) * radius;
    float sine = dc_sin(angle) * radius;
    DC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        patch.normal[axis] = run->normal[axis];
        patch.right[axis] = cosine * run->right[axis] + sine * run->up[axis];
        patch.up[axis] = cosine * run->up[axis] - sine * run->right[axis];
    }
    patch.rides = attached && dc_draw_ride_mark(drawer, &mark->owner, &patch);
    patch.mark = attached || mark->part != 0 ? NULL : mark;
    patch.drape = drape;
    dc_draw_patch(drawer, &run->call, &patch);
}

/* Draws the kind's marks whose texture is `texture`, and returns the next higher that any has, or DC_NONE + 1. */
static uint64_t draw_marks_with(dc_drawer *drawer, dc_mark_kind kind, uint32_t texture) {
    static const dc_builtin standard[DC_MARK_KINDS] = {DC_TEXTURE_SCORCH, DC_TEXTURE_CRATER, DC_TEXTURE_BULLET_HOLE,
                                                       DC_TEXTURE_SPLAT};
    const dc_ledger *ledger = drawer->ledger;
    const dc_tables *tables = &ledger->pack->tables;
    marking run = {.call = {.kind = DC_BATCH_QUADS,
                            .form = DC_FORM_DECAL,
                            .order = INT32_MIN,
                            .texture = texture,
                            .builtin = dc_draw_builtin(tables, texture, standard[kind]),
                            .mesh = DC_NONE,
                            .atlas_columns = 1,
                            .atlas_rows = 1,
                            .lit = 1},
                   .spread = kind == DC_MARK_CRATER ? CRATER_SPREAD : 1.0F,
                   .skin = {.wide = 1.0F, .tall = 1.0F}};
    uint64_t next = (uint64_t)DC_NONE + 1;
    for (int ring = (int)kind; ring < DC_MARK_RINGS; ring += DC_MARK_KINDS) {
        const dc_marks *marks = &ledger->marks[ring];
        uint32_t first_drape = 0;
        for (int other = 0; other < ring; other++) {
            first_drape += ledger->marks[other].limit;
        }
        const dc_mark_record *mark = marks->count > 0 ? dc_marks_at(marks, 0) : NULL;
        for (uint32_t left = marks->count; left > 0; left--) {
            uint32_t own = tables->cues[mark->cue].texture;
            if (own == texture) {
                draw_mark(drawer, &run, mark, first_drape + (uint32_t)(mark - marks->records));
            } else if (own > texture && own < next) {
                next = own;
            }
            mark = mark + 1 == marks->records + marks->limit ? marks->records : mark + 1;
        }
    }
    return next;
}

void dc_draw_marks(dc_drawer *drawer) {
    drawer->heights_in_use = 0;
    for (int kind = 0; kind < DC_MARK_KINDS; kind++) {
        for (uint64_t texture = 0;
             dc_ledger_mark_count(drawer->ledger, (dc_mark_kind)kind) > 0 && texture <= DC_NONE;) {
            texture = draw_marks_with(drawer, (dc_mark_kind)kind, (uint32_t)texture);
        }
    }
}
