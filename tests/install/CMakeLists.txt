if(NOT TESSERA_SANITIZE)
  add_test(NAME Package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(Package PROPERTIES SKIP_RETURN_CODE 77)
endif()
