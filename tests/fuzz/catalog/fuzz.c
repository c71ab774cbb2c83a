/* Bakes any text; a zero byte starts a second patch. What the baker lets through, the simulation must accept. */
#include "detcord/catalog.h"
#include "lib/catalog/built_in.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In place of the library's own, which would take most of each run to read. A seed brings the explosion along. */
const dc_built_in_file dc_built_in_files[] = {{0}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error = {0};
    const uint8_t *split = memchr(data, 0, size);
    size_t first = split ? (size_t)(split - data) : size;
    dc_status status = dc_catalog_create(&def, &catalog, &error);
    status = status == DC_OK ? dc_catalog_add_text(catalog, "a", data, first, &error) : status;
    if (status == DC_OK && split) {
        status = dc_catalog_add_text(catalog, "b", split + 1, size - first - 1, &error);
    }
    status = status == DC_OK ? dc_catalog_bake(catalog, &pack, &error) : status;
    if (status != DC_OK && (error.message[0] == '\0' || strstr(error.message, "beyond the simulation"))) {
        abort();
    }
    dc_pack_destroy(pack);
    dc_catalog_destroy(catalog);
    return 0;
}
