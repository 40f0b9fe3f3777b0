tessera_tests(tuning tessera_run tessera_deck)
add_dependencies(tuning_tests tessera)
target_compile_definitions(tuning_tests PRIVATE TESSERA_PROGRAM="$<TARGET_FILE:tessera>")
