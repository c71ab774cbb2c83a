dc_benchmark(input SOURCES input.c LIBRARIES dc_import)
add_dependencies(bench_input detcord)
