option(TESSERA_FUZZ "Build a libFuzzer target for each reader; needs clang" OFF)

# Without the option the targets' code is still compiled, so that it keeps up with the readers.
if(NOT TESSERA_FUZZ)
  add_library(fuzz_readers OBJECT readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE tessera_deck)
  target_compile_definitions(fuzz_readers PRIVATE READER=mdp)
  return()
endif()

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(tessera_deck PUBLIC -fsanitize=fuzzer-no-link ${sanitizers})
target_compile_definitions(tessera_deck PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(tessera_deck PUBLIC ${sanitizers})

unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)  # fuzzers stay in tests/fuzz
add_custom_target(fuzzers)
foreach(reader mdp top gro pdb ndx minimd tpr)
  add_executable(fuzz_${reader} readers.cpp)
  target_link_libraries(fuzz_${reader} PRIVATE tessera_deck -fsanitize=fuzzer)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=${reader})
  add_dependencies(fuzzers fuzz_${reader})
endforeach()
