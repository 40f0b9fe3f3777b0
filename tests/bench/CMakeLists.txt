tessera_tests(bench tessera_bench)
add_dependencies(bench_tests tessera)

add_test(NAME BenchmarkScripts
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.py $<TARGET_FILE:tessera>)
