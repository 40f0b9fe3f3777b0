tessera_tests(dynamics tessera_dynamics tessera_reference)

foreach(case AsGromacs AsRecentGromacs Running)
  add_test(NAME DrivenRuns.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/driven_runs_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(DrivenRuns.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/output)
endforeach()
