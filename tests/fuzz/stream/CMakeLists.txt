dc_fuzzer(stream SOURCES fuzz.c ../../unit/replication/scene.c LIBRARIES dc_replica dc_replication dc_catalog)
