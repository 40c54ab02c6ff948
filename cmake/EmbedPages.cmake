# Writes a C++ source that holds plotly.js and the files of web/. The assembler reads them, which takes no time.
# Usage: cmake -DROOT=<repository> -DPLOTLY_JS=<file> -DOUTPUT=<file.cpp> -P EmbedPages.cmake
file(GLOB_RECURSE names RELATIVE ${ROOT}/web ${ROOT}/web/*.css ${ROOT}/web/*.html ${ROOT}/web/*.js)
set(blobs "")
set(entries "")
foreach(name plotly.js ${names})
  set(path ${ROOT}/web/${name})
  if(name STREQUAL plotly.js)
    set(path ${PLOTLY_JS})
  endif()
  file(REAL_PATH ${path} path)
  file(SIZE ${path} size)
  # The label changes with the contents, so that no compiler cache can serve an older file.
  file(SHA256 ${path} digest)
  string(MAKE_C_IDENTIFIER "psim_web_${name}_${digest}" label)
  string(APPEND blobs "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${label}[];
asm(R\"embedded(.pushsection .rodata\n.globl ${label}\n${label}: .incbin \"${path}\"\n.popsection)embedded\");\n")
  string(APPEND entries "    {\"${name}\", {${label}, ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"lib/cli/pages/web_files.hpp\"
${blobs}namespace psim::pages {
std::span<const WebFile> web_files() {
  static constexpr WebFile kFiles[] = {
${entries}  };
  return kFiles;
}
}
")
