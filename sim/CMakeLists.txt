# The simulated card. In a wheel it is torchada/_sim, a folder that can go on sys.path by itself.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_library(musart SHARED ${runtime_sources})
target_include_directories(musart PUBLIC sdk/include)
target_link_libraries(musart PRIVATE Threads::Threads)

file(GLOB core_sources CONFIGURE_DEPENDS torch_musa/csrc/core/*.c)
add_library(musa_core SHARED ${core_sources})
target_include_directories(musa_core PUBLIC torch_musa/csrc/core)
target_link_libraries(musa_core PUBLIC musart PRIVATE Threads::Threads)
set_target_properties(musa_core PROPERTIES INSTALL_RPATH "$ORIGIN/../../sdk/lib")

add_library(musa_python SHARED torch_musa/csrc/inductor/shim.c)
target_link_libraries(musa_python PRIVATE musa_core)
set_target_properties(musa_python PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../../sdk/lib")

add_executable(mcc mcc/mcc.c mcc/rewrite.c)
target_include_directories(mcc PRIVATE sdk/include)
target_link_libraries(mcc PRIVATE core)

add_executable(musaInfo mcc/info.c)
target_link_libraries(musaInfo PRIVATE musart)
set_target_properties(musaInfo PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

if(SKBUILD)
  install(TARGETS mcc musaInfo DESTINATION torchada/_sim/sdk/bin)
  install(TARGETS musart DESTINATION torchada/_sim/sdk/lib)
  install(TARGETS musa_core musa_python DESTINATION torchada/_sim/torch_musa/lib)
  install(DIRECTORY sdk torch_musa torch_musa.egg-info DESTINATION torchada/_sim
          USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN "*.c" EXCLUDE)
endif()
