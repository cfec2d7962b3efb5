# The linker sends the core's calls to the test, which makes each fail in turn.
foreach(function malloc calloc realloc strdup write fsync rename copy_file_range)
  target_link_options(tree_faults PRIVATE "LINKER:--wrap=${function}")
endforeach()
