#include "detcord/import.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dc_import_def def;
    dc_import_def_init(&def, sizeof def);
    def.srgb = size % 2;
    dc_import *result = NULL;
    dc_error error = {0};
    bool imported = dc_import_text(&def, "input", data, size, &result, &error) == DC_OK;
    if (imported ? !dc_import_effect_name(result, 0) : !*error.message) {
        abort();
    }
    dc_import_destroy(result);
    return 0;
}
