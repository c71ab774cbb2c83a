add_library(dc_test_stage STATIC stage.c)
target_link_libraries(dc_test_stage PUBLIC dc_catalog dc_test_main)

foreach(name maths ground air pools state senses looks timing formats births large_batches)
    dc_unit_test(sim_${name} SOURCES test_${name}.c LIBRARIES dc_test_stage)
endforeach()
