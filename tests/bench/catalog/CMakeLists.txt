dc_benchmark(catalog SOURCES bench.c LIBRARIES dc_catalog)
