# msgpack-c changed its pkg-config name in version 6.
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)
dc_part(dc_ingest . dc_authority dc_json PkgConfig::MSGPACK)
