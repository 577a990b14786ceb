add_library(base clock.cpp files.cpp outbox.cpp provisional.cpp spelling.cpp text.cpp)
target_include_directories(base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(base PUBLIC fmt::fmt Threads::Threads)
