dc_fuzzer(ingest SOURCES ingest.c LIBRARIES dc_ingest)
