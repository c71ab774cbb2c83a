/* Each unit test program defines its suite; main.c runs it. */
#ifndef DC_TESTS_SUITE_H
#define DC_TESTS_SUITE_H

#include <check.h>

Suite *test_suite(void);

#endif
