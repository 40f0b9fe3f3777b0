tessera_tests(pull tessera_engine tessera_reference)

foreach(case AsGromacs Resuming)
  add_test(NAME PullRuns.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/runs_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(PullRuns.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/output)
endforeach()
