set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)

tessera_component(support fmt::fmt-header-only Threads::Threads)
target_link_libraries(tessera_support PRIVATE ZLIB::ZLIB)
