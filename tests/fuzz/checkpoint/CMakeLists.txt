dc_fuzzer(checkpoint SOURCES fuzz_checkpoint.c LIBRARIES dc_replay)
target_compile_definitions(fuzz_checkpoint PRIVATE DC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
