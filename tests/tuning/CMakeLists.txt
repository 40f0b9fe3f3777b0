tessera_tests(tuning tessera_run tessera_deck)
add_dependencies(tuning_tests tessera)
