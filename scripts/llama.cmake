# CMake reads this at the top of llama.cpp's own project, to make it compile sooner.

# The bindings force this library into the build, and never load it.
set(LLAMA_BUILD_COMMON OFF)

# The arithmetic is all in ggml, which keeps its flags. libllama only lays out the work.
cmake_language(DEFER CALL target_compile_options llama PRIVATE -O1)
cmake_language(DEFER CALL target_precompile_headers llama PRIVATE
  <algorithm> <cmath> <functional> <map> <memory> <set> <sstream> <string> <unordered_map> <vector>)
