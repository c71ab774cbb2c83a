add_executable(golden golden.c)
set_target_properties(golden PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(golden PRIVATE dc_replay)

file(GLOB goldens CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/golden/*.dcr)
add_test(NAME golden COMMAND golden ${goldens})
set_tests_properties(golden PROPERTIES LABELS unit)
