dc_part(dc_sim "maths;pack;level;ledger;kernel;world;space" dc_base ${DC_MATHS})

if(NOT MSVC)
    # The scalar kernel is the reference, and the benchmark's measure of what vectors gain.
    set_source_files_properties(kernel/kernel_scalar.c PROPERTIES COMPILE_OPTIONS
                                "-fno-tree-vectorize;-fno-tree-slp-vectorize")
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # gcc otherwise leaves loops over three axes rolled, so points go through memory and stall when they are read
    # back. The second option is for clang-tidy, which reads these commands.
    set_source_files_properties(level/cast.c level/free_box.c level/shortlist.c kernel/survey_plain.c
                                kernel/survey_avx2.c world/collision.c world/shelter.c world/sight.c world/spawn.c
                                world/gathering.c world/offspring.c ledger/live.c ledger/pose.c maths/frame.c
                                PROPERTIES COMPILE_OPTIONS "-fpeel-loops;-Wno-ignored-optimization-argument")
endif()
dc_kernels(kernel/kernel_*.c)
