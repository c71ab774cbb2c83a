dc_part(dc_authority . dc_sim)
