# The linker sends the core's calls to the test, which makes each fail in turn.
foreach(function calloc realloc strdup strndup vasprintf write rename)
  target_link_options(driver_faults PRIVATE "LINKER:--wrap=${function}")
endforeach()
