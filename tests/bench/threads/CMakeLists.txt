dc_benchmark(threads SOURCES threads.c ../sim/scene.c LIBRARIES dc_draw dc_catalog dc_threads)
target_compile_definitions(bench_threads PRIVATE _GNU_SOURCE)
