/* Writes catalogues of one effect, "e", from every feature of the language. */
#ifndef DC_TESTS_CATALOG_RANDOM_RECIPE_H
#define DC_TESTS_CATALOG_RANDOM_RECIPE_H

#include <stdint.h>

/* In the quoting of stage.h. The caller frees it. */
char *random_recipe(uint32_t seed);

#endif
