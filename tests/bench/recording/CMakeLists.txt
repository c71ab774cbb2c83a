dc_benchmark(recording SOURCES bench_recording.c LIBRARIES dc_replay)
add_dependencies(bench_recording detcord)
