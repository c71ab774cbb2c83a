/* What a particle does on meeting a face. It only ever makes a straight move that a ray has found clear, so no speed
 * and no thinness of a wall lets it through. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"

#define LAST_BOUNCE 0.7F /* m/s off the face; a weaker one is none */
#define CREEP 0.2F       /* m/s along a floor; anything slower has come to rest */
#define LAST_SKID 0.08F  /* metres */
#define FLOOR_LIKE 0.89F /* the upward part of a face's normal: it is a floor up to 27 degrees, and then a slope */
#define GRIP 0.3F        /* the coefficient of friction on slopes and walls */
#define SPREAD 0.55F     /* the share of the speed that a face stops which sliding turns along it */
#define NUDGE 0.0002F    /* metres off the face that a slide adds, so that rounding never turns it inwards */
/* Metres from a face. Any nearer, a particle would be outside every free box, and need a ray in each tick. */
#define LEAST_GAP ((DC_BOX_MARGIN + 5.0F) / DC_LEVEL_GRID)

/* One particle. */
typedef struct mover {
    const dc_survey *survey;
    const dc_scene *scene;
    const dc_plan *plan;
    const int32_t *origin;
    float from[3], move[3], velocity[3];
    float size;
    uint32_t clock, key;
    dc_free_box box;
    bool boxed;           /* the box holds `from` */
    float normal[3], gap; /* of the face that it met first, and its distance from that */
} mover;

static float length_of(const float vector[3]) {
    return sqrtf(dc_dot(vector, vector));
}

static void add_scaled(float vector[3], const float other[3], float factor) {
    for (int i = 0; i < 3; i++) {
        vector[i] += other[i] * factor;
    }
}

static void scale_by(float vector[3], float factor) {
    for (int i = 0; i < 3; i++) {
        vector[i] *= factor;
    }
}

/* Whether a face stops `move`, or lies within `ahead` metres beyond it. If not, the box suits the move's end. */
static bool is_blocked(mover *m, const float move[3], float ahead, dc_contact *contact) {
    dc_ray ray;
    float stretch = ahead > 0.0F ? 1.0F + ahead / (length_of(move) + 1.0e-6F) : 1.0F;
    for (int i = 0; i < 3; i++) {
        ray.tip[i] = m->from[i] + move[i] * stretch;
    }
    if (m->boxed && dc_box_holds(&m->box, ray.tip)) {
        return false;
    }
    ray.origin = m->origin;
    for (int i = 0; i < 3; i++) {
        ray.from[i] = m->from[i];
        ray.at[i] = m->from[i] + move[i];
        ray.move[i] = move[i];
    }
    if (m->survey->cast(m->scene, &ray, contact, &m->box)) {
        return true;
    }
    m->boxed = false;
    return false;
}

/* Turns a vector that already runs along one face along a second as well, or along the crease between them. */
static void turn_along_both(float vector[3], const float first[3], const float second[3]) {
    float turned[3] = {vector[0], vector[1], vector[2]};
    dc_turn_along(turned, second);
    float crease[3];
    dc_cross(first, second, crease);
    bool wedged = dc_dot(turned, first) < 0.0F && dc_dot(first, second) < 0.95F;
    float share = dc_dot(vector, crease) / (dc_dot(crease, crease) + 1.0e-6F);
    for (int i = 0; i < 3; i++) {
        vector[i] = wedged ? crease[i] * share : turned[i];
    }
}

/* Makes good a move that has been turned along the first face. Returns how many more it met, 0 to 2. */
static int finish_slide(mover *m, float ahead) {
    dc_contact next;
    add_scaled(m->move, m->normal, NUDGE);
    if (!is_blocked(m, m->move, ahead, &next)) {
        return 0;
    }
    turn_along_both(m->move, m->normal, next.normal);
    turn_along_both(m->velocity, m->normal, next.normal);
    add_scaled(m->move, m->normal, NUDGE);
    add_scaled(m->move, next.normal, NUDGE + dc_maxf(LEAST_GAP - (float)next.height / DC_LEVEL_GRID, 0.0F));
    if (!is_blocked(m, m->move, ahead, NULL)) {
        return 1;
    }
    scale_by(m->move, 0.0F);
    scale_by(m->velocity, 0.0F);
    return 2;
}

/* Smoke that is stopped by a ceiling flows outwards under it: on its way, and each puff a little to its own side. */
static void spread_along(mover *m) {
    float stopped = dc_turn_along(m->velocity, m->normal);
    uint32_t bits = dc_mix32(m->key ^ DC_GOLDEN);
    float way[3];
    for (int i = 0; i < 3; i++) {
        way[i] = ((float)(int32_t)(bits >> 10 * i & 1023U) - 511.5F) * (stopped / 1024.0F) + m->velocity[i];
    }
    add_scaled(way, m->normal, -dc_dot(way, m->normal));
    float speed = length_of(m->velocity);
    float gain = sqrtf(speed * speed + (SPREAD * stopped) * (SPREAD * stopped + speed)) - speed;
    add_scaled(m->velocity, way, gain / (length_of(way) + 1.0e-6F));
}

static uint32_t pack_blocked(float way[3]) {
    scale_by(way, DC_BLOCKED_ONE / (length_of(way) + 1.0e-9F));
    uint32_t word = 0;
    for (int i = 0; i < 3; i++) {
        word |= ((uint32_t)dc_round(way[i]) & 1023U) << (22 - 10 * i);
    }
    return word;
}

/* Returns the direction in which it is blocked. */
static uint32_t slide(mover *m) {
    float feel = dc_clampf(m->size * DC_FEEL_SHARE, DC_LEAST_FEEL, DC_MOST_FEEL);
    float blocked[3] = {m->move[0], m->move[1], m->move[2]};
    float into = dc_turn_along(m->move, m->normal);
    spread_along(m);
    if (m->gap > 2.0F * feel) {
        /* A fast one first comes up to the face. */
        add_scaled(m->move, m->normal, -dc_minf(into, m->gap - 1.5F * feel));
        if (!is_blocked(m, m->move, 0.0F, NULL)) {
            return pack_blocked((float[3]){-m->normal[0], -m->normal[1], -m->normal[2]});
        }
        dc_turn_along(m->move, m->normal);
    }
    float lift = dc_maxf(LEAST_GAP - m->gap, 0.0F);
    add_scaled(m->move, m->normal, lift);
    finish_slide(m, feel);
    add_scaled(blocked, m->move, -1.0F);
    /* One that has grown, or came in fast, eases away again. */
    float ease = dc_maxf(0.6F * feel - m->gap, 0.0F) * 2.0F;
    add_scaled(m->velocity, m->normal, dc_maxf(ease - dc_dot(m->velocity, m->normal), 0.0F));
    return pack_blocked(blocked);
}

/* Turns the velocity. Returns whether the particle leaves the face again. */
static bool rebound(mover *m) {
    const dc_plan *plan = m->plan;
    float into = dc_turn_along(m->velocity, m->normal);
    bool leaves = into * plan->bounce >= LAST_BOUNCE;
    float kept = 1.0F - plan->friction;
    if (!leaves && m->normal[1] < FLOOR_LIKE) {
        kept = dc_maxf(1.0F - GRIP * into / (length_of(m->velocity) + 1.0e-6F), 0.0F);
    }
    scale_by(m->velocity, kept);
    add_scaled(m->velocity, m->normal, leaves ? into * plan->bounce : 0.0F);
    return leaves;
}

static bool can_rest(const mover *m, float speed) {
    return m->plan->pull[1] < 0.0F && dc_dot(m->velocity, m->velocity) < speed * speed;
}

static void come_to_rest(mover *m) {
    m->clock |= DC_CLOCK_RESTING;
    scale_by(m->velocity, 0.0F);
}

static void touch(mover *m) {
    m->clock |= DC_CLOCK_TOUCHED | (m->plan->watched ? (~m->clock & DC_CLOCK_TOUCHED) << 1 : 0);
    if (m->plan->walls == DC_WALLS_LAND) {
        m->clock &= ~DC_CLOCK_LIFE;
    } else if (m->plan->walls == DC_WALLS_STOP) {
        come_to_rest(m);
    }
}

static float clearance_of(const mover *m) {
    return dc_maxf(m->size * m->plan->emitter->motion.clearance, LEAST_GAP);
}

static void bounce(mover *m) {
    float clearance = clearance_of(m);
    float closing = dc_maxf(-dc_dot(m->move, m->normal), 1.0e-9F);
    float share = dc_clampf((m->gap - clearance) / closing, 0.0F, 1.0F);
    if (m->plan->walls != DC_WALLS_BOUNCE || rebound(m)) {
        scale_by(m->move, share);
        /* One that meets the face early in the tick spends the rest on its way back, or it would seem to halt. */
        float onwards[3] = {m->move[0], m->move[1], m->move[2]};
        add_scaled(onwards, m->velocity, (1.0F - share) * DC_DT);
        if (m->plan->walls == DC_WALLS_BOUNCE && share < 0.3F && !is_blocked(m, onwards, 0.0F, NULL)) {
            memcpy(m->move, onwards, sizeof onwards);
        }
        return;
    }
    /* The last few centimetres of a skid are not worth a ray each tick. */
    float skid = dc_maxf(LAST_SKID * m->plan->friction * DC_TICK_RATE, CREEP);
    if (m->normal[1] >= FLOOR_LIKE && can_rest(m, skid)) {
        /* What it touched may be a ledge that its centre is not over. */
        const float down[3] = {0.0F, -1.2F * m->gap - LEAST_GAP, 0.0F};
        dc_contact under;
        if (is_blocked(m, down, 0.0F, &under)) {
            m->move[0] = m->move[2] = 0.0F;
            m->move[1] = dc_minf(clearance - (float)under.height / DC_LEVEL_GRID, 0.0F);
            come_to_rest(m);
            return;
        }
    }
    float lift = dc_maxf(dc_clampf(clearance - m->gap, 0.0F, 0.002F), LEAST_GAP - m->gap);
    add_scaled(m->move, m->normal, closing * (1.0F - share) + lift);
    /* In a gutter or a corner it rests, unless that runs downhill. */
    if (finish_slide(m, 0.0F) > 0 && can_rest(m, CREEP) && m->normal[1] > 0.1F &&
        m->velocity[1] >= -0.4F * length_of(m->velocity)) {
        come_to_rest(m);
    }
}

static void read_mover(mover *m, const dc_ledger *ledger, const dc_plan *plan, const dc_moves *moves, uint32_t lane) {
    m->plan = plan;
    m->origin = ledger->sources[moves->words[DC_COLUMN_SLOT * moves->stride + lane]].origin;
    m->size = moves->size[lane];
    m->clock = moves->clock[lane];
    m->key = moves->words[DC_COLUMN_KEY * moves->stride + lane];
    for (int i = 0; i < 3; i++) {
        m->from[i] = moves->from[i][lane];
        m->velocity[i] = moves->velocity[i][lane];
    }
}

static void write_mover(const mover *m, dc_moves *moves, uint32_t lane) {
    for (int i = 0; i < 3; i++) {
        moves->to[i][lane] = m->from[i] + m->move[i];
        moves->velocity[i][lane] = dc_clampf(m->velocity[i], -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE);
    }
    moves->clock[lane] = m->clock;
}

static void respond(mover *m, const dc_contact *contact, uint32_t *blocked) {
    memcpy(m->normal, contact->normal, sizeof m->normal);
    m->gap = (float)contact->height / DC_LEVEL_GRID;
    const bool slides = m->plan->walls == DC_WALLS_SLIDE;
    if (!slides && m->gap + dc_dot(m->move, m->normal) > clearance_of(m)) {
        return; /* its ray reached further than its size does now */
    }
    m->clock &= ~DC_CLOCK_RESTING; /* it does not get to where the ground has stopped it */
    if (slides) {
        *blocked = slide(m);
    } else {
        bounce(m);
    }
    touch(m);
}

void dc_doubt_meet_face(const dc_survey *survey, const dc_doubts *doubts, uint32_t index, const dc_contact *contact) {
    const size_t stride = doubts->stride;
    uint32_t *words = doubts->words + index;
    uint32_t *box = words + doubts->plan->free_box * stride;
    mover m;
    m.survey = survey;
    m.scene = doubts->scene;
    m.plan = doubts->plan;
    m.origin = m.scene->ledger->sources[words[DC_COLUMN_SLOT * stride]].origin;
    bool sized = m.plan->walls == DC_WALLS_SLIDE || m.plan->step.clearance > 0.0F;
    m.size = sized ? doubts->size_of(m.plan, words, stride) : 0.0F;
    m.clock = words[DC_COLUMN_CLOCK * stride];
    m.key = words[DC_COLUMN_KEY * stride];
    for (size_t i = 0; i < 3; i++) {
        m.from[i] = dc_from_bits(words[(m.plan->last_place + i) * stride]);
        m.move[i] = dc_from_bits(doubts->wanted.words[i * doubts->wanted.stride + index]) - m.from[i];
        m.velocity[i] = dc_from_bits(words[(DC_COLUMN_VX + i) * stride]);
    }
    m.box = dc_box_read(box, stride);
    m.boxed = !dc_leaves_boxes(m.plan) || dc_box_holds(&m.box, m.from);
    respond(&m, contact, box + DC_BLOCKED_COLUMN * stride);
    float at[3];
    for (size_t i = 0; i < 3; i++) {
        at[i] = m.from[i] + m.move[i];
        words[(DC_COLUMN_X + i) * stride] = dc_bits(at[i]);
        words[(DC_COLUMN_VX + i) * stride] = dc_bits(dc_clampf(m.velocity[i], -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE));
    }
    words[DC_COLUMN_CLOCK * stride] = m.clock;
    m.box.words[0] = dc_box_holds(&m.box, at) ? m.box.words[0] : 0;
    dc_box_write(box, stride, &m.box);
}

void dc_shifts_meet_level(const dc_scene *scene, const uint32_t *words, size_t stride, uint32_t count,
                          float shifts[3][DC_WIDEST]) {
    for (uint32_t lane = 0; lane < count; lane++) {
        mover m = {.survey = dc_survey_best(),
                   .scene = scene,
                   .origin = scene->ledger->sources[words[DC_COLUMN_SLOT * stride + lane]].origin};
        for (size_t i = 0; i < 3; i++) {
            m.from[i] = dc_from_bits(words[(DC_COLUMN_X + i) * stride + lane]);
            m.move[i] = shifts[i][lane];
        }
        dc_contact contact;
        if (is_blocked(&m, m.move, 0.0F, &contact)) {
            memcpy(m.normal, contact.normal, sizeof m.normal);
            dc_turn_along(m.move, m.normal);
            finish_slide(&m, 0.0F);
        }
        for (size_t i = 0; i < 3; i++) {
            shifts[i][lane] = m.move[i];
        }
    }
}

/* An enclosure stops the move as it does smoke's, and what it took away tells which way the wall faces. */
static bool meet_room(mover *m, const dc_room *room) {
    /* An enclosure keeps a third of a passage's size from its outside. */
    float gap = m->plan->walls == DC_WALLS_BOUNCE ? clearance_of(m) : 0.0F;
    dc_passage passage = {.size = 3.0F * gap, .luck = dc_mix32(~m->key + dc_clock_age(m->clock) * DC_GOLDEN)};
    for (int i = 0; i < 3; i++) {
        float center = (float)(room->box.center[i] - m->origin[i]) * DC_UNIT;
        if (dc_absf(m->from[i] - center) > room->extent[i] + dc_absf(m->move[i])) {
            return false;
        }
        passage.origin[i] = m->origin[i];
        passage.from[i] = m->from[i];
        passage.to[i] = m->from[i] + m->move[i];
        passage.velocity[i] = m->velocity[i];
    }
    if (!dc_room_hold(room, &passage)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        m->normal[i] = passage.velocity[i] - m->velocity[i];
        m->move[i] = passage.to[i] - m->from[i];
    }
    scale_by(m->normal, 1.0F / (length_of(m->normal) + 1.0e-9F));
    if (m->plan->walls == DC_WALLS_SLIDE) {
        spread_along(m);
    } else if (!rebound(m) && m->normal[1] >= FLOOR_LIKE && can_rest(m, CREEP) && !room->moved &&
               m->plan->walls == DC_WALLS_BOUNCE && length_of(m->move) < CREEP * DC_DT) {
        scale_by(m->move, 0.0F);
        come_to_rest(m);
        m->clock |= DC_CLOCK_PERCHED;
    }
    touch(m);
    return true;
}

void dc_moves_meet_solid_rooms(const dc_scene *scene, const dc_plan *plan, dc_moves *moves, uint32_t lanes) {
    const dc_ledger *ledger = scene->ledger;
    for (; lanes != 0; lanes &= lanes - 1) {
        uint32_t lane = dc_lowest_bit(lanes);
        mover m;
        read_mover(&m, ledger, plan, moves, lane);
        for (int i = 0; i < 3; i++) {
            m.move[i] = moves->to[i][lane] - m.from[i];
        }
        bool met = false;
        for (const dc_room *room = ledger->rooms; room < ledger->rooms + ledger->head.room_count; room++) {
            met |= room->solid && meet_room(&m, room);
        }
        if (met) {
            write_mover(&m, moves, lane);
        }
    }
}
