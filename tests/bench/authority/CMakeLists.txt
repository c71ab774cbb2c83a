dc_benchmark(authority SOURCES authority.c LIBRARIES dc_ingest dc_catalog)
