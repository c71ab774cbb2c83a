#ifndef DC_DAEMON_OPTIONS_TABLE_H
#define DC_DAEMON_OPTIONS_TABLE_H

#include "daemon/options/options.h"

typedef enum dc_option_type {
    DC_OPTION_SWITCH,  /* bool */
    DC_OPTION_COUNT,   /* uint32_t */
    DC_OPTION_NUMBER,  /* double */
    DC_OPTION_SEED,    /* dc_optional_u64 */
    DC_OPTION_CHOICE,  /* int */
    DC_OPTION_FIGURES, /* dc_figures */
    DC_OPTION_TEXT,    /* char * */
    DC_OPTION_LIST     /* dc_text_list */
} dc_option_type;

typedef struct dc_option {
    const char *key; /* in the config file; the flag has dashes for its underscores */
    size_t offset;
    dc_option_type type;
    const char *standard; /* the default as JSON, or NULL for none */
    const char *argument; /* its name in --help */
    const char *help;
    double least, most;
    uint32_t figure_count;
    bool is_path; /* in a config file, relative to that file's folder */
    const char *const *choices;
    const char *heading; /* on the first of a group */
} dc_option;

extern const dc_option dc_option_table[];
extern const size_t dc_option_count;

#define DC_FLAG_SIZE 48
const char *dc_option_flag(const dc_option *option, char flag[DC_FLAG_SIZE]);

/* Fills in what is worked out from the settings. */
dc_status dc_options_resolve(dc_options *options, dc_error *error);

#endif
