dc_benchmark(stream SOURCES bench.c LIBRARIES dc_replication dc_ingest dc_catalog)
