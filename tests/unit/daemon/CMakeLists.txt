# The end-to-end tests preload this into a daemon of theirs.
add_library(odd_machine MODULE odd_machine.c)
target_compile_options(odd_machine PRIVATE -fno-sanitize=all)
set_target_properties(odd_machine PROPERTIES LINK_OPTIONS "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
