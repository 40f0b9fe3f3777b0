tessera_tests(forces tessera_engine tessera_reference tessera_deck)

foreach(case Bonded Slabs)
  add_test(NAME Steps.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/steps_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Steps.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/output)
endforeach()
