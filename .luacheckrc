std = "luajit"
read_globals = {"minetest", "vector"}
globals = {"tnt"}
