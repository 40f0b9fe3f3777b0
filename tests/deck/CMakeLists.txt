tessera_tests(deck tessera_deck)
