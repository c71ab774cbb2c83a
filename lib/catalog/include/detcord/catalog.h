/* Catalogues: effects written in JSON, patched, checked and baked into a pack.
 *
 * The same text gives the same pack bytes on every machine. An error reads
 * `smoke.json:14:9: effects.puff.emitters[0]: no field "lfie"; did you mean "life"?`. */
#ifndef DETCORD_CATALOG_H
#define DETCORD_CATALOG_H

#include "detcord/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What one event should stay within. Going over is allowed. */
#define DC_BUDGET_PARTICLES 400
#define DC_BUDGET_DEBRIS 40
#define DC_BUDGET_BLAST_LIGHTS 4
#define DC_BUDGET_FIRE_LIGHTS 2

typedef struct dc_catalog dc_catalog;

typedef struct dc_catalog_def {
    size_t size;
    dc_allocator allocator;
    bool built_in; /* start from the built-in effects; true by default. Without them `explosion` still works */
} dc_catalog_def;

/* The most of each thing that one event has at once, at full detail and with its default values. */
typedef struct dc_effect_load {
    uint32_t particles, debris, blast_lights, fire_lights;
    bool patched; /* a file or text that was added names this effect */
    uint32_t reserved[4];
} dc_effect_load;

/* The short way: the built-in catalogue, patched by each file in turn, baked. `paths` may be NULL if `count` is 0, and
 * `allocator` may be NULL. A baked pack may be given instead of the patches, as the only file; it is then used as it
 * is. Fails as the functions below do. Free the pack with dc_pack_destroy. */
DC_API dc_status dc_catalog_load(const char *const *paths, size_t count, const dc_allocator *allocator, dc_pack **pack,
                                 dc_error *error);

DC_API void dc_catalog_def_init(dc_catalog_def *def, size_t size);
DC_API dc_status dc_catalog_create(const dc_catalog_def *def, dc_catalog **catalog, dc_error *error);
DC_API void dc_catalog_destroy(dc_catalog *catalog);

/* Lays a JSON Merge Patch over the catalogue. Images that it names are read from the file's folder when baking.
 * Fails with DC_NOT_FOUND, DC_IO, DC_INVALID, DC_LIMIT, DC_TOO_NEW or DC_NO_MEMORY. After the last, the
 * catalogue can only be destroyed; the others change nothing. Fields are checked by baking. */
DC_API dc_status dc_catalog_add_file(dc_catalog *catalog, const char *path, dc_error *error);

/* The same for text in memory, which is copied and cannot name image files. Errors call it `name`. */
DC_API dc_status dc_catalog_add_text(dc_catalog *catalog, const char *name, const void *text, size_t size,
                                     dc_error *error);

/* Checks every effect, measures it and makes the pack, which does not need the catalogue afterwards. Effects are in
 * the order of their names. Fails with DC_INVALID, DC_LIMIT, DC_NO_MEMORY, or DC_NOT_FOUND or DC_IO for an image. */
DC_API dc_status dc_catalog_bake(dc_catalog *catalog, dc_pack **pack, dc_error *error);

/* For an effect of the pack that was baked last. False if there is none. */
DC_API bool dc_catalog_effect_load(const dc_catalog *catalog, uint32_t effect, dc_effect_load *load);

#ifdef __cplusplus
}
#endif
#endif
