file(GLOB mechanisms CONFIGURE_DEPENDS */*.cpp)
add_library(faults mechanism.cpp registry.cpp world.cpp ${mechanisms})
target_link_libraries(faults PUBLIC sim)
