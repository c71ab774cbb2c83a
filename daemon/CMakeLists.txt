dc_add_folders()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(detcordd ${sources})
target_link_libraries(detcordd PRIVATE dc_options dc_http dc_replication dc_recording dc_ingest dc_authority dc_catalog
                                       dc_web_assets)
