target_link_libraries(sim_runtime PRIVATE musart)
target_link_libraries(sim_allocator PRIVATE musa_core)
# This one calls functions that the library does not export.
get_target_property(runtime_sources musart SOURCES)
target_sources(sim_machine PRIVATE ${runtime_sources})
target_include_directories(sim_machine PRIVATE ${PROJECT_SOURCE_DIR}/sim/runtime
                                               ${PROJECT_SOURCE_DIR}/sim/sdk/include)
set_tests_properties(
  sim_runtime sim_allocator
  PROPERTIES ENVIRONMENT "TORCHADA_SIM_MEMORY=1M;TORCHADA_SIM_DEVICES=2;MUSA_VISIBLE_DEVICES=0,1")
