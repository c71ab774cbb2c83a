dc_benchmark(sim SOURCES main.c scene.c fountain.c battle.c LIBRARIES dc_ingest dc_catalog)
