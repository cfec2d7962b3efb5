# The stand-ins for NVIDIA's monitoring. In a wheel they are part of torchada/toolkit.
add_executable(nvidia-smi smi/main.c smi/fields.c smi/views.c)
target_link_libraries(nvidia-smi PRIVATE core)

add_library(nvml MODULE nvml/nvml.c)
target_link_libraries(nvml PRIVATE core)
set_target_properties(nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

if(SKBUILD)
  install(TARGETS nvidia-smi DESTINATION torchada/toolkit/bin)
  install(TARGETS nvml DESTINATION torchada/toolkit/nvml)
endif()
