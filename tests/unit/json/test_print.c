#include "tests/unit/json/cases.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

START_TEST(numbers_print_with_the_fewest_digits) {
    char text[DC_NUMBER_SIZE];
    ck_assert_str_eq(dc_format_double(text, 0), "0");
    ck_assert_str_eq(dc_format_double(text, -1200), "-1200");
    ck_assert_str_eq(dc_format_double(text, 0.09375), "0.09375");
    ck_assert_str_eq(dc_format_double(text, 9007199254740991.0), "9007199254740991");
    ck_assert_str_eq(dc_format_double(text, 1.5e-7), "1.5e-7");
    ck_assert_str_eq(dc_format_double(text, 1e300), "1e300");
    ck_assert_str_eq(dc_format_double(text, 5e-324), "5e-324");
    ck_assert_str_eq(dc_format_double(text, NAN), "null");
    ck_assert_str_eq(dc_format_float(text, 0.9F), "0.9");
    ck_assert_str_eq(dc_format_float(text, 1e14F), "100000000000000");
    ck_assert_str_eq(dc_format_float(text, FLT_MAX), "3.4028235e38");
}
END_TEST

START_TEST(any_number_reads_back_exactly) {
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t bits = dc_hash_bytes(&i, sizeof i, 1);
        double wide = 0;
        float narrow = 0;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        if (i % 2) {
            wide = (double)(bits % 100000000) / 4096;
            narrow = (float)(wide / 777);
        }
        char text[DC_NUMBER_SIZE];
        double back = 0;
        if ((isfinite(wide) && !(dc_parse_double(dc_format_double(text, wide), &back) && back == wide)) ||
            (isfinite(narrow) && strtof(dc_format_float(text, narrow), NULL) != narrow)) {
            ck_abort_msg("%s does not read back", text);
        }
    }
}
END_TEST

START_TEST(a_command_line_number_must_be_whole_text) {
    double value = 0;
    ck_assert(dc_parse_double("-.5", &value) && value == -0.5);
    ck_assert(dc_parse_double("+02.e1", &value) && value == 20);
    static const char *const bad[] = {"", "-", ".", "1,5", "1e", "1e999", "nan", "1 ", "0x10"};
    for (size_t i = 0; i < DC_COUNT(bad); i++) {
        ck_assert(!dc_parse_double(bad[i], &value));
    }
}
END_TEST

START_TEST(any_bytes_make_a_valid_string) {
    dc_writer text = {0};
    dc_put_json_chars(&text, "a\"\\\n\0\xC3\xA9\xFF", 8);
    dc_put_u8(&text, 0);
    ck_assert_str_eq((const char *)text.data, "\"a\\\"\\\\\\n\\u0000\xC3\xA9\xEF\xBF\xBD\"");
    dc_writer_free(&text);
}
END_TEST

START_TEST(a_file_is_replaced_whole_and_read_within_its_limit) {
    char folder[] = "/tmp/detcord-json-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    char path[64];
    (void)snprintf(path, sizeof path, "%s/f", folder);
    dc_bytes bytes;
    ck_assert_int_eq(dc_read_file(path, 9, NULL, &bytes, NULL), DC_NOT_FOUND);
    ck_assert_int_eq(dc_read_file(folder, 9, NULL, &bytes, NULL), DC_IO);
    ck_assert_int_eq(dc_write_file(folder, "x", 1, NULL), DC_IO);
    ck_assert_int_eq(dc_write_file(path, "the first", 9, NULL), DC_OK);
    ck_assert_int_eq(dc_write_file(path, "next", 4, NULL), DC_OK);
    ck_assert_int_eq(dc_read_file(path, 3, NULL, &bytes, NULL), DC_LIMIT);
    ck_assert_int_eq(dc_read_file("/dev/zero", 100000, NULL, &bytes, NULL), DC_LIMIT);
    ck_assert_int_eq(dc_read_file(path, 4, NULL, &bytes, NULL), DC_OK);
    ck_assert_str_eq((const char *)bytes.data, "next");
    dc_bytes_free(&bytes);
    ck_assert_int_eq(unlink(path), 0);
    ck_assert_int_eq(rmdir(folder), 0); /* so nothing temporary was left */
}
END_TEST

TCase *print_cases(void) {
    TCase *cases = tcase_create("print");
    tcase_add_test(cases, numbers_print_with_the_fewest_digits);
    tcase_add_test(cases, any_number_reads_back_exactly);
    tcase_add_test(cases, a_command_line_number_must_be_whole_text);
    tcase_add_test(cases, any_bytes_make_a_valid_string);
    tcase_add_test(cases, a_file_is_replaced_whole_and_read_within_its_limit);
    return cases;
}
