dc_part(dc_stream . dc_sim)
