dc_fuzzer(import SOURCES fuzz_import.c LIBRARIES dc_import)
