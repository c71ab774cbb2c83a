/* Any bytes as events and as a journal entry. Whatever the authority accepts, its journal must rebuild it and its save
 * must load; and a save with a byte changed and its checksum mended must be refused or be safe to run. */
#include "detcord/authority.h"
#include "detcord/catalog.h"
#include "protocol/ingest/decoder.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void replay_into(void *mirror, const dc_output *output) {
    require(output->kind != DC_OUTPUT_DROPPED);
    require(!output->journal || dc_authority_replay(mirror, output->journal, output->journal_size, NULL) == DC_OK);
}

static dc_authority *create(dc_authority *mirror) {
    static dc_pack *pack;
    require(pack || dc_catalog_load(NULL, 0, NULL, &pack, NULL) == DC_OK);
    dc_authority_def def;
    dc_authority_def_init(&def, sizeof def);
    def.pack = pack;
    def.sink = mirror ? replay_into : NULL;
    def.user = mirror;
    dc_authority *authority = NULL;
    require(dc_authority_create(&def, &authority, NULL) == DC_OK);
    return authority;
}

static void submit_all(dc_authority *authority, const uint8_t *data, size_t size) {
    dc_decoder *decoder = dc_decoder_create(NULL, 0, 0);
    dc_decoder_feed(decoder, data, size, NULL);
    dc_message message;
    for (dc_status status; (status = dc_decoder_next(decoder, &message, NULL)) != DC_END;) {
        if (status == DC_OK) {
            dc_authority_submit(authority, &message.event, (uint32_t)message.id.number, NULL, NULL);
            dc_authority_advance(authority, dc_authority_tick(authority) + 5, NULL);
        }
    }
    dc_decoder_destroy(decoder);
}

static void load_changed(dc_authority *authority, dc_bytes *saved, uint64_t choice) {
    size_t body = saved->size - sizeof(uint64_t);
    saved->data[(choice >> 8) % body] = (uint8_t)choice;
    uint64_t checksum = dc_hash_bytes(saved->data, body, 0);
    for (size_t i = 0; i < sizeof checksum; i++) {
        saved->data[body + i] = (uint8_t)(checksum >> 8 * i);
    }
    dc_authority_load(authority, saved->data, saved->size, NULL);
    dc_authority_step(authority, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dc_authority *mirror = create(NULL);
    dc_authority_replay(mirror, data, size, NULL);
    dc_authority_destroy(mirror);

    mirror = create(NULL);
    dc_authority *original = create(mirror);
    submit_all(original, data, size);
    dc_authority_advance(mirror, dc_authority_tick(original), NULL);
    dc_bytes saved = {0}, mirrored = {0};
    require(dc_authority_save(original, &saved, NULL) == DC_OK && dc_authority_save(mirror, &mirrored, NULL) == DC_OK);
    require(saved.size == mirrored.size && memcmp(saved.data, mirrored.data, saved.size) == 0);
    require(dc_authority_load(mirror, saved.data, saved.size, NULL) == DC_OK);
    load_changed(mirror, &saved, dc_hash_bytes(data, size, 0));
    dc_bytes_free(&saved);
    dc_bytes_free(&mirrored);
    dc_authority_destroy(original);
    dc_authority_destroy(mirror);
    return 0;
}
