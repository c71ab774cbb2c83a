-- Stands in for a player. Once the file "light" is in the world's folder it lights TNT on a slab of stone, and when the
-- stone under it has gone it writes what is missing from the slab to "holes.json".

local TNT = vector.new(8, 40, 8)
local LOW, HIGH = TNT:offset(-7, -6, -7), TNT:offset(7, -1, 7)
local folder = minetest.get_worldpath()

local function when(condition, act)
    if condition() then
        act()
    else
        minetest.after(0.05, when, condition, act)
    end
end

local function report()
    local holes = minetest.find_nodes_in_area(LOW, HIGH, "air")
    minetest.safe_file_write(folder .. "/holes.json", minetest.write_json(holes))
end

local function light()
    minetest.bulk_set_node((minetest.find_nodes_in_area(LOW, HIGH, "air")), {name = "default:stone"})
    minetest.set_node(TNT, {name = "tnt:tnt"})
    minetest.registered_nodes["tnt:tnt"].on_ignite(TNT)
    when(function()
        return minetest.get_node(TNT:offset(0, -1, 0)).name == "air"
    end, report)
end

minetest.after(0, function()
    minetest.emerge_area(LOW, TNT, function(_, _, remaining)
        if remaining == 0 then
            minetest.forceload_block(TNT, true)
            when(function()
                return table.concat(minetest.get_dir_list(folder, false), " "):find("light")
            end, light)
        end
    end)
end)
