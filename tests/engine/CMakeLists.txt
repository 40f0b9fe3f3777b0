tessera_tests(engine tessera_engine tessera_deck)
add_dependencies(engine_tests tessera)
target_compile_definitions(engine_tests PRIVATE TESSERA_PROGRAM="$<TARGET_FILE:tessera>")
