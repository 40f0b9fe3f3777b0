tessera_component(support fmt::fmt-header-only Threads::Threads)
