dc_fuzzer(handshake SOURCES fuzz.c ../../unit/replication/scene.c LIBRARIES dc_client dc_replication dc_catalog)
