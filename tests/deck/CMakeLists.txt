tessera_tests(deck tessera_deck tessera_output)

add_test(NAME StockForceFields
  COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/stock_force_fields_test.py $<TARGET_FILE:tessera>)
set_tests_properties(StockForceFields PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
