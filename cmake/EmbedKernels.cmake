# Run with -P: writes OUTPUT, which holds the text of FILES under their paths from ROOT or ROOT/src.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  string(REGEX REPLACE "^src/" "" name "${name}")
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"gpu/embedded_files.h\"
const tessera::gpu::EmbeddedFile tessera::gpu::embedded_files[] = {
${entries}{nullptr, nullptr}};
")
