# The end-to-end tests preload this into a daemon of theirs.
add_library(slow_disk MODULE slow_disk.c)
target_compile_options(slow_disk PRIVATE -fno-sanitize=all)
set_target_properties(slow_disk PROPERTIES LINK_OPTIONS "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
