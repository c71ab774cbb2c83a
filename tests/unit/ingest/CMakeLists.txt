dc_unit_test(ingest SOURCES messages.c answers.c scripts.c LIBRARIES dc_ingest)
