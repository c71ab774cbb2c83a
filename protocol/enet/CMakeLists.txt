pkg_check_modules(ENET REQUIRED IMPORTED_TARGET libenet libsodium)
dc_part(dc_enet_support . dc_stream PkgConfig::ENET)
