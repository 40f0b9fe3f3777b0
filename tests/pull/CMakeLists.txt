tessera_tests(pull tessera_engine tessera_plumed tessera_reference)
tessera_script_tests(PullRuns runs_test.py AsGromacs Resuming)
tessera_script_tests(Plumed plumed_test.py Missing WithKernel)
