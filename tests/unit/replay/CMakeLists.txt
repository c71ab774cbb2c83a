dc_unit_test(replay SOURCES suite.c match.c test_format.c test_seek.c test_damage.c test_clients.c
             LIBRARIES dc_replay dc_catalog dc_authority)
