/* Baking the built-in catalogue, and ten copies of it. */
#include "detcord/catalog.h"
#include "lib/catalog/built_in.h"
#include "lib/json/json.h"
#include "tests/bench/report.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, COPIES = 10 };

typedef struct result {
    double seconds, megabytes;
    uint32_t effects;
} result;

typedef struct tally {
    size_t held, most;
} tally;

typedef union header {
    size_t size;
    max_align_t alignment;
} header;

static void *count_in(void *user, size_t size) {
    tally *bytes = user;
    header *block = malloc(sizeof *block + size);
    if (!block) {
        return NULL;
    }
    block->size = size;
    bytes->held += size;
    bytes->most = DC_MAX(bytes->most, bytes->held);
    return block + 1;
}

static void count_out(void *user, void *memory) {
    header *block = (header *)memory - 1;
    ((tally *)user)->held -= block->size;
    free(block);
}

/* A patch with every built-in effect nine more times, under other names. */
static dc_writer write_copies(void) {
    dc_writer text = {0};
    dc_json json = {0};
    dc_put_text(&text, "{\"effects\":{");
    for (const dc_built_in_file *file = dc_built_in_files; file->name; file++) {
        cJSON *root = NULL;
        bench_must(dc_json_parse(&json, file->name, file->text, file->size, DC_JSON_FILE, &root, &bench_error));
        cJSON *effect = NULL;
        cJSON_ArrayForEach (effect, dc_json_get(root, "effects")) {
            cJSON_DeleteItemFromObjectCaseSensitive(effect, "aliases");
            for (int copy = 1; copy < COPIES; copy++) {
                dc_put_format(&text, "\"%s_copy%d\":", effect->string, copy);
                dc_put_json(&text, effect);
                dc_put_text(&text, ",\n");
            }
        }
        cJSON_Delete(root);
    }
    dc_put_text(&text, "}}");
    dc_json_free(&json);
    return text;
}

static result bake(const dc_writer *patch) {
    double seconds[RUNS];
    result found = {0};
    for (int run = 0; run < RUNS; run++) {
        tally bytes = {0};
        dc_catalog_def def;
        dc_catalog_def_init(&def, sizeof def);
        def.allocator = (dc_allocator){count_in, count_out, &bytes};
        dc_catalog *catalog = NULL;
        dc_pack *pack = NULL;
        double start = bench_cpu_seconds();
        bench_must(dc_catalog_create(&def, &catalog, &bench_error));
        bench_must(patch ? dc_catalog_add_text(catalog, "copies", patch->data, patch->size, &bench_error) : DC_OK);
        bench_must(dc_catalog_bake(catalog, &pack, &bench_error));
        dc_catalog_destroy(catalog);
        seconds[run] = bench_cpu_seconds() - start;
        found.megabytes = (double)bytes.most / 1e6;
        found.effects = dc_pack_effect_count(pack);
        dc_pack_destroy(pack);
    }
    found.seconds = bench_median(seconds, RUNS);
    return found;
}

int main(void) {
    dc_writer copies = write_copies();
    result one = bake(NULL);
    result ten = bake(&copies);
    dc_writer_free(&copies);
    bench_table("Baking");
    bench_row("the built-in catalogue: read, baked and measured", one.seconds, "s", BENCH_AT_MOST, 0.3, "%u effects",
              one.effects);
    bench_row("ten times the catalogue: time", ten.seconds / one.seconds, "x", BENCH_AT_MOST, 12,
              "%u effects in %.2f s", ten.effects, ten.seconds);
    bench_row("ten times the catalogue: memory", ten.megabytes / one.megabytes, "x", BENCH_AT_MOST, 12,
              "%.1f MB against %.1f MB at the peak, without cJSON's trees", ten.megabytes, one.megabytes);
    return 0;
}
