dc_unit_test(stream SOURCES test_stream.c LIBRARIES dc_stream)
