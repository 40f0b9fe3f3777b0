tessera_tests(forces tessera_engine tessera_reference tessera_deck)
tessera_script_tests(Steps steps_test.py Bonded Slabs)
