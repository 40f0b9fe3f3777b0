# What version 0.1.0 offered and stored, held against the built program.
tessera_script_tests(Release release_test.py StoredRuns.test_argon StoredRuns.test_melt
  StoredRuns.test_sites StoredRuns.test_sites_in_one_leg_as_in_two CommandLine OnADevice)
