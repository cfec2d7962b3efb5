find_library(CMOCKA_LIBRARY cmocka)
find_path(CMOCKA_INCLUDE cmocka.h)
if(NOT CMOCKA_LIBRARY OR NOT CMOCKA_INCLUDE)
  message(FATAL_ERROR "The C tests need cmocka (Debian: libcmocka-dev; conda-forge: cmocka).")
endif()

# One program for each test_*.c. A folder's fixtures.cmake may add to its programs.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name "${source}")
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_include_directories(${name} SYSTEM PRIVATE "${CMOCKA_INCLUDE}")
  # cmocka 2 deprecates checks for which cmocka 1 has no other name.
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
  target_link_libraries(${name} PRIVATE core "${CMOCKA_LIBRARY}")
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB fixtures CONFIGURE_DEPENDS */fixtures.cmake)
foreach(fixture IN LISTS fixtures)
  include("${fixture}")
endforeach()
