dc_fuzzer(catalog SOURCES fuzz.c LIBRARIES dc_catalog)
