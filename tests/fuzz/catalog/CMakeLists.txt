dc_fuzzer(catalog SOURCES fuzz.c mutate.c LIBRARIES dc_catalog)
