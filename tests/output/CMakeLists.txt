tessera_tests(output tessera_run)

# The built program, as GROMACS's tools and MDAnalysis see it.
tessera_script_tests(Program program_test.py OtherToolsRead EnergyTerms Resuming Commands)
tessera_script_tests(Program page_test.py LogAndPage)
tessera_script_tests(Rerun rerun_test.py AsGromacs OwnFiles)
tessera_script_tests(Mdrun mdrun_test.py Flags OwnCheckpoints WithGromacs Workflows)
tessera_script_tests(FreeEnergyRuns free_energy_test.py AsGromacs Analysis OwnFiles
  LongMolecules)
tessera_script_tests(FreeEnergyForms free_energy_forms_test.py AsGromacs2022 AsGromacs2026 OnRanks)
tessera_script_tests(Ensemble ensemble_test.py Independent Exchange OnDevice)
