/* The files of config/catalog, which embed.cmake turns into arrays. */
#ifndef DC_CATALOG_BUILT_IN_H
#define DC_CATALOG_BUILT_IN_H

#include <stddef.h>

typedef struct dc_built_in_file {
    const char *name; /* NULL after the last */
    const unsigned char *text;
    size_t size;
} dc_built_in_file;

extern const dc_built_in_file dc_built_in_files[];

#endif
