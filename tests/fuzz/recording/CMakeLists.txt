dc_fuzzer(recording SOURCES fuzz_recording.c LIBRARIES dc_replay)
