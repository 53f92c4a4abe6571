# CMake reads this at the top of llama.cpp's own project, to make it compile sooner.
# It is written for the version in constraints.txt.

# The bindings force this library into the build, and never load it.
set(LLAMA_BUILD_COMMON OFF)

function(compile_libllama_sooner)
  # The arithmetic is all in ggml, which keeps its flags. libllama only lays out the work.
  target_compile_options(llama PRIVATE -O1)

  # Most of the time goes into headers, so read them once, and compile the sources in batches.
  target_precompile_headers(llama PRIVATE src/llama-model.h)
  file(GLOB sources src/*.cpp)
  list(FILTER sources EXCLUDE REGEX "dsv4[.]cpp$")  # it shares a function's name with another file
  set_source_files_properties(${sources} TARGET_DIRECTORY llama
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION OFF)
endfunction()

cmake_language(DEFER CALL compile_libllama_sooner)
