dc_part(dc_sim . m)
dc_add_folders()
