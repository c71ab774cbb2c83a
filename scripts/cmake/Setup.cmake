# Compiler settings, and the function that declares each part.

option(DETCORD_WERROR "Treat warnings as errors" OFF)
option(DETCORD_SANITIZE "Build with ASan and UBSan, findings fatal" OFF)
option(DETCORD_FUZZ "Build the libFuzzer targets; needs clang and DETCORD_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON) # strict C11 evaluates floats as doubles on s390x
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wno-missing-field-initializers)
if(DETCORD_WERROR)
    add_compile_options(-Werror)
endif()
if(DETCORD_SANITIZE)
    add_compile_options(-g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
if(DETCORD_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig)

# dc_part(NAME DIR [LIBRARIES...]): the C files of DIR as an internal static library.
function(dc_part name dir)
    file(GLOB sources CONFIGURE_DEPENDS ${dir}/*.c)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# dc_add_folders(): every subfolder that has a CMakeLists.txt, but for those named.
function(dc_add_folders)
    file(GLOB lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list ${lists})
        get_filename_component(folder ${list} DIRECTORY)
        if(NOT folder IN_LIST ARGN)
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()
