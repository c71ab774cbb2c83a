#include "tests/unit/replay/match.h"

Suite *test_suite(void) {
    Suite *suite = suite_create("replay");
    suite_add_tcase(suite, format_tests());
    suite_add_tcase(suite, seek_tests());
    suite_add_tcase(suite, damage_tests());
    suite_add_tcase(suite, client_tests());
    return suite;
}
