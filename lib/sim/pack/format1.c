/* What a pack of format 1 can say, and how a later one is cut back to that. The figures are those of release 1's
 * checks, and never change. */
#include "lib/base/support.h"
#include "lib/sim/pack/plan.h"

enum {
    EMITTER_FLAGS = (1 << 19) - 1,
    EFFECT_FLAGS = 3,
    EMITTERS = 128, /* in one effect */
    SHAPES = 11,
    ARC_MODES = 4,
    SCALINGS = 3,
    ALIGNS = 4,
    TRIGGERS = 5,
    GROUND_MODES = 4,
    FORMS = 9,
    BLENDS = 4,
    LAST_POOL = 11,
    LAST_LAYER = 32,
    GENERATIONS = 3,
    CUE_KINDS = 7
};

/* Whoever raises one of these must first teach this file to cut the new values back. */
_Static_assert(DC_X_COUNT == 33 && DC_MAX_CUES == 128 && DC_MAX_BURSTS == 32 && DC_MAX_KEYS == 32 &&
                   DC_MAX_EFFECTS == 4096 && DC_MAX_VALUES == 8 && DC_MAX_HORIZON == 7200,
               "format 1's opcodes and limits");

/* Apart from its flags and its parent. */
static bool emitter_fits(const dc_emitter *emitter) {
    return emitter->shape.kind < SHAPES && emitter->shape.arc_mode < ARC_MODES &&
           emitter->placement.scaling < SCALINGS && emitter->placement.align < ALIGNS &&
           emitter->emission.trigger < TRIGGERS && emitter->motion.ground < GROUND_MODES &&
           emitter->drawing.form < FORMS && emitter->drawing.blend < BLENDS && emitter->layer <= LAST_LAYER &&
           (emitter->pool <= LAST_POOL || emitter->pool == DC_POOL_WEATHER);
}

static bool cue_fits(const dc_cue *cue) {
    static const uint32_t last_mode[CUE_KINDS] = {
        [DC_CUE_MARK] = 3, [DC_CUE_BLAST_FRONT] = 3, [DC_CUE_LIGHT] = 1, [DC_CUE_SCREEN] = 9};
    return cue->kind < CUE_KINDS && cue->mode <= last_mode[cue->kind] && cue->align < ALIGNS &&
           cue->layer <= LAST_LAYER;
}

bool dc_tables_fit_format1(const dc_tables *tables) {
    bool fits = true;
    for (uint32_t i = 0; i < tables->effects_count; i++) {
        fits &= tables->effects[i].flags <= EFFECT_FLAGS && tables->effects[i].emitters.count <= EMITTERS;
    }
    for (uint32_t i = 0; i < tables->emitters_count; i++) {
        fits &= tables->emitters[i].flags <= EMITTER_FLAGS && emitter_fits(&tables->emitters[i]);
    }
    for (uint32_t i = 0; i < tables->cues_count; i++) {
        fits &= cue_fits(&tables->cues[i]);
    }
    return fits;
}

/* Without its rig, it would be in the wrong place, of the wrong size or shape, or painted where it should distort. */
static bool needs_rig(const dc_plan *plan) {
    const dc_rig *rig = plan->rig;
    return rig && (rig->tweens[DC_TWEEN_PATH] || rig->tweens[DC_TWEEN_STRETCH] || rig->place.steps ||
                   rig->figure == DC_FIGURE_RING || rig->figure == DC_FIGURE_RIBBON || (rig->flags & DC_RIG_DISTORTS) ||
                   dc_rig_bond(rig, DC_SCALE) != DC_BOND_NEVER || dc_rig_bond(rig, DC_SIZE) != DC_BOND_NEVER);
}

/* A sequence becomes a steady rate over its duration, and what is not drawn gets no size. */
static void cut_rig(const dc_plan *plan, dc_emitter *to) {
    const dc_sequence *sequence = &to->emission.sequence;
    if (sequence->count) {
        float duration = to->emission.duration.value;
        float rate = 2.0F / dc_maxf(sequence->interval[0] + sequence->interval[1], 1.0e-6F);
        rate = duration > 0.0F ? dc_minf(rate, (float)sequence->count / dc_maxf(duration, DC_DT)) : rate;
        to->emission.rate = (dc_number){rate};
    }
    if (plan->rig && plan->rig->figure == DC_FIGURE_NONE) {
        to->birth.size = (dc_range){0};
    }
}

/* An emitter that does not fit bears nothing, and so neither do its descendants. */
static void cut_emitters(const dc_pack *pack, dc_slice own, dc_emitter *emitters) {
    bool silent[EMITTERS] = {false};
    for (uint32_t i = 0; i < own.count; i++) {
        const dc_emitter *from = &pack->tables.emitters[own.first + i];
        dc_emitter *to = &emitters[i];
        uint32_t generation = pack->plans[own.first + i].generation;
        silent[i] =
            !emitter_fits(from) || generation > GENERATIONS || (generation > 0 && silent[from->emission.parent]);
        *to = *from;
        to->flags &= EMITTER_FLAGS;
        silent[i] |= needs_rig(&pack->plans[own.first + i]);
        cut_rig(&pack->plans[own.first + i], to);
        if (silent[i]) {
            dc_emitter_defaults(to);
            to->name = from->name;
            to->emission.when.value = 0.0F;
        }
    }
}

/* Gives the number of emitters that are left. A parent comes before its children, so an effect can lose its last. */
static uint32_t cut_records(const dc_pack *pack, dc_effect *effects, dc_emitter *emitters, dc_cue *cues) {
    const dc_tables *tables = &pack->tables;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tables->effects_count; i++) {
        effects[i] = tables->effects[i];
        effects[i].flags &= EFFECT_FLAGS;
        effects[i].emitters.count = DC_MIN(effects[i].emitters.count, (uint32_t)EMITTERS);
        cut_emitters(pack, effects[i].emitters, emitters + kept);
        effects[i].emitters.first = kept;
        kept += effects[i].emitters.count;
    }
    for (uint32_t i = 0; i < tables->cues_count; i++) {
        cues[i] = tables->cues[i];
        if (!cue_fits(&cues[i])) {
            dc_cue_defaults(&cues[i], DC_CUE_MARK);
            cues[i].when.value = 0.0F;
        }
    }
    return kept;
}

/* Format 1 has no end points, so a distance reads as the scale: a metre or so. */
static void cut_code(const dc_tables *tables, uint32_t *code) {
    memcpy(code, tables->code, tables->code_count * sizeof *code);
    for (uint32_t at = 0; at < tables->code_count; at += 1 + dc_operand_words(code[at])) {
        code[at] = code[at] == DC_X_DISTANCE ? DC_X_SCALE : code[at];
    }
}

dc_status dc_pack_cut_back(const dc_pack *pack, const dc_allocator *allocator, dc_pack **cut, dc_error *error) {
    *cut = NULL;
    dc_tables tables = pack->tables;
    dc_effect *effects = dc_allocate(allocator, tables.effects_count, sizeof *effects);
    dc_emitter *emitters = dc_allocate(allocator, tables.emitters_count, sizeof *emitters);
    dc_cue *cues = dc_allocate(allocator, tables.cues_count, sizeof *cues);
    uint32_t *code = dc_allocate(allocator, tables.code_count, sizeof *code);
    dc_bytes bytes = {0};
    dc_status status = effects && emitters && cues && code ? DC_OK : DC_FAIL_MEMORY(error);
    if (status == DC_OK) {
        tables.emitters_count = cut_records(pack, effects, emitters, cues);
        cut_code(&tables, code);
        tables.code = code;
        tables.shorthand = NULL;
        tables.format = 1;
        tables.effects = effects;
        tables.emitters = emitters;
        tables.cues = cues;
        status = dc_pack_write(&tables, allocator, &bytes, error);
    }
    status = status == DC_OK ? dc_pack_load(bytes.data, bytes.size, allocator, cut, error) : status;
    dc_bytes_free(&bytes);
    dc_release(allocator, effects);
    dc_release(allocator, emitters);
    dc_release(allocator, cues);
    dc_release(allocator, code);
    return status;
}
