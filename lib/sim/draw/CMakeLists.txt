dc_part(dc_draw . dc_sim)
