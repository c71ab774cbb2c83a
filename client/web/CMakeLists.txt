set(files ${CMAKE_CURRENT_SOURCE_DIR}/page/missing.html)

string(REPLACE ";" "," list "${files}")
add_custom_command(OUTPUT web_files.inc DEPENDS ${files} embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=web_files.inc -DFILES=${list} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
add_library(dc_web_assets STATIC assets.c ${CMAKE_CURRENT_BINARY_DIR}/web_files.inc)
target_include_directories(dc_web_assets PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
