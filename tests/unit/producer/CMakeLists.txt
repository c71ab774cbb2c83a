dc_unit_test(producer SOURCES test_producer.c LIBRARIES dc_producer)

# The game server of tests/e2e/test_producer.py.
add_executable(producer_driver driver.c)
set_target_properties(producer_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(producer_driver PRIVATE dc_producer)
