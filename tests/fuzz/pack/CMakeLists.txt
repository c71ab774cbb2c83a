dc_fuzzer(pack SOURCES fuzz_pack.c LIBRARIES dc_sim)
