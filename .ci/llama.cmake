# Shortens the build of llama.cpp for the tests. Packages are built without this file.

function(shorten_build)
  # The Rust bindings link only these. One that is missing here is a link error.
  set(linked common fit json json-schema json-schema-to-grammar log ngram-cache ngram-map ngram-mod reasoning-budget
             sampling speculative trie unicode)
  list(TRANSFORM linked APPEND .cpp)
  set_property(TARGET llama-common PROPERTY SOURCES ${linked})
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    get_target_property(libraries llama-common ${property})
    list(FILTER libraries EXCLUDE REGEX cpp-httplib)
    set_property(TARGET llama-common PROPERTY ${property} ${libraries})
  endforeach()
  set_property(TARGET cpp-httplib PROPERTY EXCLUDE_FROM_ALL ON)

  # The arithmetic is in ggml, which stays optimised. Of the rest, only what walks the vocabulary takes any time.
  target_compile_options(llama-common PRIVATE -O0)
  target_compile_options(llama PRIVATE -O0)
  set_source_files_properties(src/llama-grammar.cpp src/llama-sampler.cpp src/llama-vocab.cpp
                              TARGET_DIRECTORY llama PROPERTIES COMPILE_OPTIONS -O1)
endfunction()

if(PROJECT_NAME STREQUAL "llama.cpp")
  cmake_language(DEFER CALL shorten_build)
endif()
