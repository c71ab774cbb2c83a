cmake_minimum_required(VERSION 3.20)
project(detcord VERSION 1.0.0 LANGUAGES C)

include(scripts/cmake/Setup.cmake)

add_subdirectory(lib/sim)
add_subdirectory(lib/authority)
add_subdirectory(lib/catalog)
add_subdirectory(protocol)
add_subdirectory(client)
add_subdirectory(daemon)
add_subdirectory(client/cli)

enable_testing()
add_subdirectory(tests)
