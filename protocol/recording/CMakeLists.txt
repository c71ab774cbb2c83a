dc_part(dc_recording . dc_stream dc_sim)
