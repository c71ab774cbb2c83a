#include "tests/bench/release1/library.h"

#include "tests/bench/sim/scene.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TODAY(name) dc_##name,
const library library_today = {LIBRARY_FUNCTIONS(TODAY)};

static void *found(void *address) {
    if (!address) {
        fprintf(stderr, "release 1: %s\n", dlerror());
        exit(1);
    }
    return address;
}

/* This program exports none of its own functions, so release 1's call only one another. */
library library_of_release1(const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/build/lib/libdetcord-catalog.so", folder);
    void *handle = found(dlopen(path, RTLD_NOW | RTLD_LOCAL));
    library old;
#define FIND(name) memcpy(&old.name, &(void *){found(dlsym(handle, "dc_" #name))}, sizeof old.name);
    LIBRARY_FUNCTIONS(FIND)
    return old;
}

dc_pack *library_bake(const library *from, const char *recipes) {
    dc_catalog_def def;
    from->catalog_def_init(&def, sizeof def);
    def.built_in = recipes == NULL;
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error;
    bench_require(from->catalog_create(&def, &catalog, &error), &error);
    if (recipes) {
        bench_require(from->catalog_add_text(catalog, "recipes", recipes, strlen(recipes), &error), &error);
    }
    bench_require(from->catalog_bake(catalog, &pack, &error), &error);
    from->catalog_destroy(catalog);
    return pack;
}
