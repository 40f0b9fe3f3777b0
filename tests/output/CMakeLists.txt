tessera_tests(output tessera_run)

# The built program, as GROMACS's tools and MDAnalysis see it.
foreach(case OtherToolsRead EnergyTerms Resuming Commands)
  add_test(NAME Program.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/program_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Program.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

foreach(case AsGromacs OwnFiles)
  add_test(NAME Rerun.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/rerun_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Rerun.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

foreach(case Flags OwnCheckpoints WithGromacs Workflows)
  add_test(NAME Mdrun.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/mdrun_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Mdrun.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

foreach(case AsGromacs Analysis OwnFiles)
  add_test(NAME FreeEnergyRuns.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/free_energy_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(FreeEnergyRuns.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python-packages)
endforeach()

foreach(case AsGromacs2022 AsGromacs2026 OnRanks)
  add_test(NAME FreeEnergyForms.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/free_energy_forms_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(FreeEnergyForms.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

add_test(NAME Program.LogAndPage
  COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py $<TARGET_FILE:tessera>)
set_tests_properties(Program.LogAndPage PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")

foreach(case Independent Exchange OnDevice)
  add_test(NAME Ensemble.${case}
    COMMAND ${TESSERA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/ensemble_test.py $<TARGET_FILE:tessera> ${case})
  set_tests_properties(Ensemble.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
