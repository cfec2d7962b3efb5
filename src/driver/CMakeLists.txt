# The toolkit that builds find in place of NVIDIA's. In a wheel it is torchada/toolkit.
add_executable(nvcc nvcc/main.c)
target_link_libraries(nvcc PRIVATE core)

# Each CUDA library is a linker script that names MUSA's, so -lcudart works in any link command.
set(scripts "${CMAKE_CURRENT_BINARY_DIR}/lib64")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS libraries.def)
file(STRINGS libraries.def libraries REGEX "^LIBRARY")
foreach(entry IN LISTS libraries)
  string(REGEX MATCH "\\((.*), (.*)\\)" pair "${entry}")
  file(WRITE "${scripts}/lib${CMAKE_MATCH_1}.so" "INPUT(-l${CMAKE_MATCH_2})\n")
endforeach()

if(SKBUILD)
  install(TARGETS nvcc DESTINATION torchada/toolkit/bin)
  install(DIRECTORY "${scripts}" DESTINATION torchada/toolkit)
endif()
