/* The pack file: "DCPK", the format, the tables, and an XXH64 of all that came before. */
#include "lib/base/bytes.h"
#include "lib/base/float_mode.h"
#include "lib/base/support.h"
#include "lib/sim/pack/pack_tables.h"

#include <string.h>

enum { MAGIC = 0x4B504344, CHECKSUM_SIZE = 8 };

void dc_emitter_defaults(dc_emitter *emitter) {
    *emitter = (dc_emitter){
        .pool = DC_POOL_NORMAL,
        .linger = DC_MAX_HORIZON,
        .emission = {.when = {1}, .duration = {1}, .cycles = 1, .chance = 1},
        .shape = {.size = {{1}, {1}, {1}}, .angle = {0.5F}, .thickness = 1, .arc = 1, .cells = {1, 1, 1}},
        .placement = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}, .outer_scale = {1, 1, 1}},
        .birth = {.life = {{1}, {1}}, .size = {{1}, {1}}, .tint = {{1}, {1}, {1}, {1}}},
        .motion = {.limit_dampen = 1, .orbit_axis = {0, 1, 0}},
        .look = {.axes = {{1, 1}, {1, 1}, {1, 1}}},
        .drawing = {.texture = DC_NONE, .mesh = DC_NONE, .atlas_columns = 1, .atlas_rows = 1, .trail_interval = 1},
    };
}

void dc_cue_defaults(dc_cue *cue, dc_cue_kind kind) {
    *cue = (dc_cue){.kind = kind, .times = 1, .when = {1}, .color = {1, 1, 1, 1}, .texture = DC_NONE};
}

dc_status dc_pack_write(const dc_tables *tables, const dc_allocator *allocator, dc_bytes *bytes, dc_error *error) {
    dc_writer writer = {.allocator = allocator ? *allocator : (dc_allocator){0}};
    dc_put_u32(&writer, MAGIC);
    uint32_t format = tables->format ? tables->format : DC_PACK_FORMAT;
    dc_put_u32(&writer, format);
    dc_tables_write(&writer, tables, format);
    dc_put_u64(&writer, writer.failed ? 0 : dc_hash_bytes(writer.data, writer.size, 0));
    return dc_writer_finish(&writer, bytes, error);
}

static dc_status check_envelope(const uint8_t *bytes, size_t size, uint64_t *hash, dc_error *error) {
    dc_reader reader = {bytes, size};
    if (dc_get_u32(&reader) != MAGIC) {
        return DC_FAIL(error, DC_DAMAGED, "not a pack: it does not start with \"DCPK\"");
    }
    uint32_t format = dc_get_u32(&reader);
    if (format > DC_PACK_FORMAT) {
        return DC_FAIL(error, DC_TOO_NEW, "the pack has format %u, from a newer detcord; this one reads format %d",
                       (unsigned)format, DC_PACK_FORMAT);
    }
    if (size > DC_MAX_PACK_BYTES) {
        return DC_FAIL(error, DC_LIMIT, "the pack has %lu bytes; the limit is %d", (unsigned long)size,
                       DC_MAX_PACK_BYTES);
    }
    if (format == 0 || size < reader.at + CHECKSUM_SIZE) {
        return DC_FAIL(error, DC_DAMAGED, "the pack's header is damaged or cut short");
    }
    reader.at = size - CHECKSUM_SIZE;
    *hash = dc_get_u64(&reader);
    if (*hash != dc_hash_bytes(bytes, size - CHECKSUM_SIZE, 0)) {
        return DC_FAIL(error, DC_DAMAGED, "the pack's checksum is wrong: it is damaged or cut short");
    }
    return DC_OK;
}

DC_NOINLINE static dc_status fill(dc_pack *pack, const void *bytes, dc_error *error) {
    pack->bytes = dc_allocate_raw(&pack->allocator, pack->size, 1);
    if (!pack->bytes) {
        return DC_FAIL_MEMORY(error);
    }
    memcpy(pack->bytes, bytes, pack->size);
    dc_reader reader = {pack->bytes, pack->size - CHECKSUM_SIZE, sizeof(uint32_t)};
    pack->tables.format = dc_get_u32(&reader);
    DC_TRY(dc_tables_read(&reader, pack, error));
    DC_TRY(dc_tables_check(&pack->tables, error));
    if (pack->tables.format == 1 && !dc_tables_fit_format1(&pack->tables)) {
        return DC_FAIL(error, DC_DAMAGED, "the pack says that it has format 1, but uses what only a later one has");
    }
    return dc_pack_plan(pack, error);
}

dc_status dc_pack_load(const void *bytes, size_t size, const dc_allocator *allocator, dc_pack **pack, dc_error *error) {
    *pack = NULL;
    uint64_t hash = 0;
    DC_TRY(check_envelope(bytes, size, &hash, error));
    dc_pack *made = dc_allocate(allocator, 1, sizeof *made);
    if (!made) {
        return DC_FAIL_MEMORY(error);
    }
    made->allocator = allocator ? *allocator : (dc_allocator){0};
    made->size = size;
    made->hash = hash;
    dc_float_mode mode = dc_float_enter();
    dc_status status = fill(made, bytes, error);
    dc_float_leave(mode);
    if (status != DC_OK) {
        dc_pack_destroy(made);
        return status;
    }
    *pack = made;
    return DC_OK;
}

void dc_pack_destroy(dc_pack *pack) {
    if (!pack) {
        return;
    }
    dc_allocator allocator = pack->allocator;
    void *blocks[] = {pack->bytes,     pack->records, pack->plans, pack->effect_plans, pack->names, pack->areas,
                      pack->shorthand, pack->twin,    pack};
    for (size_t i = 0; i < DC_COUNT(blocks); i++) {
        dc_release(&allocator, blocks[i]);
    }
}
