# The examples and the C# binding in their real hosts, which cannot load a sanitized library.
if(DETCORD_SANITIZE)
    return()
endif()
foreach(name csharp examples luanti)
    add_test(NAME hosts_${name} COMMAND python3 -B -m unittest test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(hosts_${name} PROPERTIES LABELS hosts TIMEOUT 300 ENVIRONMENT
                         "DETCORD_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
