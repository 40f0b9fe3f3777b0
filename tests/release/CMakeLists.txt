# What version 0.1.0 offered and stored, held against the built program.
foreach(case StoredRuns.test_argon StoredRuns.test_melt StoredRuns.test_sites
    StoredRuns.test_sites_in_one_leg_as_in_two CommandLine OnADevice)
  string(REPLACE "test_" "" name ${case})
  add_test(NAME Release.${name}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/release_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Release.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/output
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
