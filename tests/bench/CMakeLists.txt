add_library(dc_bench_report STATIC EXCLUDE_FROM_ALL report.c)
target_include_directories(dc_bench_report PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(dc_bench_report PUBLIC dc_base)
target_compile_definitions(dc_bench_report PUBLIC DC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  DC_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_custom_target(benchmarks)

# dc_benchmark(NAME SOURCES files... LIBRARIES targets...): a program that scripts/bench runs with no arguments.
function(dc_benchmark name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${ARG_SOURCES})
    set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    target_link_libraries(bench_${name} PRIVATE dc_bench_report ${ARG_LIBRARIES})
    add_dependencies(benchmarks bench_${name})
endfunction()

dc_add_folders()
