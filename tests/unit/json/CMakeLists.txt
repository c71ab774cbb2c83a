dc_unit_test(json SOURCES test_parse.c test_read.c test_print.c LIBRARIES dc_json)
