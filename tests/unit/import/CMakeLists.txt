dc_unit_test(import SOURCES test_import.c LIBRARIES dc_import)
