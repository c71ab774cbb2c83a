add_library(dc_test_rig STATIC rig.c expect.c scene.c)
target_link_libraries(dc_test_rig PUBLIC dc_replica dc_replication dc_catalog PkgConfig::CHECK)

dc_unit_test(replication SOURCES suite.c test_delivery.c test_joining.c test_shown.c test_prediction.c test_refusals.c
             test_past.c LIBRARIES dc_test_rig dc_replay dc_draw)
dc_unit_test(fault_schedules SOURCES test_schedules.c LIBRARIES dc_test_rig)
dc_unit_test(shown_world SOURCES test_shown_world.c LIBRARIES dc_test_rig)
dc_unit_test(late_plays SOURCES test_late_plays.c LIBRARIES dc_test_rig)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
dc_unit_test(enet SOURCES test_enet.c LIBRARIES dc_test_rig dc_client dc_enet_server PkgConfig::UV)
