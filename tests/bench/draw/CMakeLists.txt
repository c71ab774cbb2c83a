dc_benchmark(draw SOURCES fill.c LIBRARIES dc_draw dc_catalog dc_authority)
