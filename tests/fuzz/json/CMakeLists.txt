dc_fuzzer(json SOURCES fuzz_json.c LIBRARIES dc_json)
