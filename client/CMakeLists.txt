dc_add_folders(cli)
