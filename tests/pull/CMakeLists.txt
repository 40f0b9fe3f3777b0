tessera_tests(pull tessera_engine tessera_plumed tessera_reference)

function(pull_script_test suite script case)
  add_test(NAME ${suite}.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:tessera> ${case})
  set_tests_properties(${suite}.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/output)
endfunction()

pull_script_test(PullRuns runs_test.py AsGromacs)
pull_script_test(PullRuns runs_test.py Resuming)
pull_script_test(Plumed plumed_test.py Missing)
pull_script_test(Plumed plumed_test.py WithKernel)
