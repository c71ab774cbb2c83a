# These use the built product as a stranger's project would, which a sanitized build does not allow.
if(DETCORD_SANITIZE OR NOT DETCORD_INSTALL)
    return()
endif()
foreach(name abi install docs)
    add_test(NAME package_${name} COMMAND python3 -B -m unittest test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(package_${name} PROPERTIES LABELS package TIMEOUT 600 ENVIRONMENT
                         "DETCORD_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
