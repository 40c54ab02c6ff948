# Writes the headers of kernels/ into a C++ source, so that psim can hand them to a compiler wherever it runs.
# Usage: cmake -DROOT=<repository> -DOUTPUT=<file.cpp> -P EmbedKernels.cmake
file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/kernels/*.hpp ${ROOT}/kernels/*.[ch])
set(entries "")
set(everything "")
foreach(header IN LISTS headers)
  file(READ ${ROOT}/${header} text)
  string(APPEND entries "    {\"${header}\", R\"embedded(${text})embedded\"},\n")
  string(APPEND everything "${header}${text}")
endforeach()
string(SHA256 digest "${everything}")
file(WRITE ${OUTPUT} "#include \"lib/base/kernel_headers.hpp\"
namespace psim {
std::span<const KernelHeader> kernel_headers() {
  static constexpr KernelHeader kHeaders[] = {
${entries}  };
  return kHeaders;
}
std::string_view kernel_headers_digest() { return \"${digest}\"; }
}
")
