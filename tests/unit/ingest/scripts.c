#include "tests/unit/ingest/cases.h"

#include "protocol/ingest/script.h"

#include <string.h>

START_TEST(lines_are_sorted_by_time_and_keep_their_order_within_it) {
    const char *text = quoted("{'t':2,'op':'clear'}\r\n"
                              "// the opening\r\n"
                              "{'t':0.0084,'op':'pause',}\r\n"
                              "\r\n"
                              "{'op':'resume'}\r\n"
                              "{'t':0.0083,'op':'ping'}\r\n"
                              "{'t':2e0,'op':'end'}");
    uint8_t utf16[512] = {0xFF, 0xFE};
    for (size_t i = 0; text[i]; i++) {
        utf16[2 + 2 * i] = (uint8_t)text[i];
    }
    dc_script *script = NULL;
    ck_assert_int_eq(_i ? dc_script_read(utf16, 2 + 2 * strlen(text), "s", NULL, &script, NULL)
                        : dc_script_read(text, strlen(text), "s", NULL, &script, NULL),
                     DC_OK);
    static const uint32_t expected[][3] = {{6, 0, DC_EVENT_PING},
                                           {3, 1, DC_EVENT_PAUSE},
                                           {5, 1, DC_EVENT_RESUME},
                                           {1, 120, DC_EVENT_CLEAR},
                                           {7, 120, DC_EVENT_END}};
    ck_assert_uint_eq(dc_script_count(script), DC_COUNT(expected));
    for (uint32_t i = 0; i < DC_COUNT(expected); i++) {
        dc_script_line line;
        ck_assert_int_eq(dc_script_get(script, i, &line, NULL), DC_OK);
        ck_assert(line.number == expected[i][0] && line.tick == expected[i][1]);
        ck_assert_uint_eq(line.message.event.op, expected[i][2]);
    }
    dc_script_destroy(script);
}

static const char *const bad_scripts[] = {
    "[\n{'op':'ping'},\n{'op':'pong'}\n]",          "{'op':'ping'}\n\n{'op':'ping','T':1}\n",
    "{'op':'ping'}\n\n{'op':'ping','t':-1}\n",      "{'op':'ping'}\n\n{'op':'ping','t':1,5}\n",
    "{'op':'ping'}\n\n{'op':'ping','t':1,'t':2}\n",
};

START_TEST(an_error_names_the_file_and_the_line) {
    dc_script *script = NULL;
    dc_error error;
    const char *text = quoted(bad_scripts[_i]);
    ck_assert_int_eq(dc_script_read(text, strlen(text), "s.jsonl", NULL, &script, &error), DC_INVALID);
    ck_assert_msg(strncmp(error.message, "s.jsonl:3:", 10) == 0, "%s", error.message);
    ck_assert_ptr_null(script);
}

void add_script_tests(TCase *tests) {
    tcase_add_loop_test(tests, lines_are_sorted_by_time_and_keep_their_order_within_it, 0, 2);
    tcase_add_loop_test(tests, an_error_names_the_file_and_the_line, 0, DC_COUNT(bad_scripts));
}
