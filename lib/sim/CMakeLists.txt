dc_part(dc_sim . m)
