#include "lib/catalog/baker.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* About a second's work, and for each effect twice what a large explosion takes. */
enum { MOST_STEPS = 8 << 20, STEPS_PER_EFFECT = 24 << 10 };

dc_error *dc_baker_error(dc_baker *baker) {
    return dc_baking(baker) ? &baker->error : NULL;
}

/* A mistake inside a part is often the fault of what plays it, so the message names that too. */
static void name_the_player(dc_baker *baker) {
    const dc_play *play = baker->play;
    while (play && play->outer && play->outer->outer) {
        play = play->outer;
    }
    if (play && play->outer) {
        dc_json_location at = dc_json_locate(baker->json, play->origin);
        dc_set_error(&baker->error, baker->status, baker->error.code, "%s (played from %s:%u:%u: %s)",
                     baker->error.message, at.file, at.line, at.column, at.path);
    }
}

bool dc_baker_take(dc_baker *baker, dc_status status) {
    if (dc_baking(baker) && status != DC_OK) {
        baker->status = status;
        name_the_player(baker);
    }
    return dc_baking(baker);
}

void dc_refuse(dc_baker *baker, const cJSON *node, dc_status status, const char *format, ...) {
    if (!dc_baking(baker)) {
        return;
    }
    char text[sizeof baker->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dc_json_set_error(baker->json, node, &baker->error, status, status == DC_INVALID ? NULL : dc_status_name(status),
                      "%s", text);
    dc_baker_take(baker, status);
}

void dc_refuse_unknown(dc_baker *baker, const cJSON *node, const char *what, const dc_suggestion *suggestion) {
    char hint[128];
    DC_REFUSE(baker, node, "no %s \"%s\"%s", what, suggestion->word,
              dc_json_hint(hint, suggestion->word, suggestion->best));
}

bool dc_baker_step(dc_baker *baker, const cJSON *node) {
    if (++baker->work > MOST_STEPS + (uint64_t)baker->effects_count * STEPS_PER_EFFECT) {
        dc_refuse(baker, node, DC_LIMIT, "the catalogue is too large once its recipes are unrolled");
    }
    return dc_baking(baker);
}

bool dc_baker_room(dc_baker *baker, void *items, uint32_t *capacity, size_t needed, size_t size) {
    if (dc_baking(baker) && needed > DC_MAX_PACK_BYTES / size) {
        baker->status = DC_FAIL(&baker->error, DC_LIMIT, "the pack would be over %d MB", DC_MAX_PACK_BYTES >> 20);
    }
    if (dc_baking(baker) && !dc_reserve(baker->allocator, items, capacity, needed, size)) {
        baker->status = DC_FAIL_MEMORY(&baker->error);
    }
    return dc_baking(baker);
}

uint32_t dc_bake_string(dc_baker *baker, const char *text) {
    if (text[0] == '\0' && baker->strings.size > 0) {
        return 0;
    }
    uint32_t offset = (uint32_t)baker->strings.size;
    dc_put_bytes(&baker->strings, text, strlen(text) + 1);
    if (baker->strings.failed) {
        dc_baker_take(baker, DC_FAIL_MEMORY(dc_baker_error(baker)));
        return 0;
    }
    return offset;
}

const char *dc_baked_string(const dc_baker *baker, uint32_t offset) {
    return offset < baker->strings.size ? (const char *)baker->strings.data + offset : "";
}

dc_tables dc_baker_tables(const dc_baker *baker) {
    dc_tables tables = {.strings = (const char *)baker->strings.data,
                        .strings_count = (uint32_t)baker->strings.size,
                        .blob = baker->blob.data,
                        .blob_count = (uint32_t)baker->blob.size};
#define X(type, name) \
    tables.name = baker->name; \
    tables.name##_count = baker->name##_count;
    DC_RECORD_TABLES(X)
#undef X
    return tables;
}

void dc_baker_pack(dc_baker *baker, const dc_tables *tables, dc_pack **pack) {
    dc_bytes bytes = {0};
    if (dc_baking(baker) && dc_baker_take(baker, dc_pack_write(tables, baker->allocator, &bytes, &baker->error))) {
        dc_status status = dc_pack_load(bytes.data, bytes.size, baker->allocator, pack, &baker->error);
        if (status == DC_DAMAGED) {
            status =
                DC_FAIL(&baker->error, DC_LIMIT, "the catalogue is beyond the simulation: %s", baker->error.message);
        }
        dc_baker_take(baker, status);
    }
    dc_bytes_free(&bytes);
}

void dc_baker_free(dc_baker *baker) {
    dc_index *indexes[] = {&baker->effect_index, &baker->part_index, &baker->retired_index,
                           &baker->preset_index, &baker->mesh_index, &baker->texture_index};
    for (size_t i = 0; i < DC_COUNT(indexes); i++) {
        dc_release(baker->allocator, indexes[i]->nodes);
    }
#define X(type, name) dc_release(baker->allocator, baker->name);
    DC_RECORD_TABLES(X)
    X(uint8_t, uncounted)
    X(uint64_t, texture_sources)
#undef X
    dc_expr_forget(baker);
    dc_writer_free(&baker->strings);
    dc_writer_free(&baker->blob);
}

void dc_index_build(dc_baker *baker, dc_index *index, const cJSON *object) {
    const cJSON *first = dc_item_object(baker, (dc_item){object});
    if (!first) {
        return;
    }
    size_t count = (size_t)cJSON_GetArraySize(object);
    index->nodes = dc_allocate(baker->allocator, count, sizeof(const cJSON *));
    if (!index->nodes) {
        dc_baker_take(baker, DC_FAIL_MEMORY(dc_baker_error(baker)));
        return;
    }
    for (const cJSON *member = first; member; member = member->next) {
        dc_check_name(baker, member, member->string);
        index->nodes[index->count++] = member;
    }
}

uint32_t dc_index_find(const dc_index *index, const char *name) {
    uint32_t low = 0;
    uint32_t high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = strcmp(name, index->nodes[middle]->string);
        if (order == 0) {
            return middle;
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return DC_NONE;
}

void dc_index_suggest(const dc_index *index, dc_suggestion *suggestion) {
    for (uint32_t i = 0; i < index->count; i++) {
        dc_suggest(suggestion, index->nodes[i]->string);
    }
}
