tessera_tests(output tessera_engine)
