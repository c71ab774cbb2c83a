-- TNT fires a detcord event, and the side requests that come back dig the map, hurt players and light fires.
-- A node is a metre. While the daemon is away, TNT goes off as it always did.

local insecure = assert(minetest.request_insecure_environment(), "add detcord to secure.trusted_mods")

local function setting(name, standard)
    local value = minetest.settings:get("detcord." .. name)
    return value ~= "" and value or standard
end

local function position(at)
    return vector.new(at[1], at[2], at[3])
end

-- Calls act(node's position) within half an ellipsoid that goes `depth` down, and half a ball above it.
local function for_nodes_in(center, radius, depth, act)
    for y = math.ceil(center.y - depth), center.y + radius do
        for z = math.ceil(center.z - radius), center.z + radius do
            for x = math.ceil(center.x - radius), center.x + radius do
                local across = ((x - center.x) ^ 2 + (z - center.z) ^ 2) / radius ^ 2
                local down = ((y - center.y) / (y < center.y and depth or radius)) ^ 2
                local pos = vector.new(x, y, z)
                if across + down <= 1 and not minetest.is_protected(pos, "") then
                    act(pos)
                end
            end
        end
    end
end

local requests = {}

function requests.crater(crater)
    local center = position(crater.at)
    minetest.load_area(center:subtract(crater.radius), center:add(crater.radius))
    for_nodes_in(center, crater.radius, crater.depth, function(pos)
        local kind = minetest.registered_nodes[minetest.get_node(pos).name]
        if kind and kind.on_blast then
            -- More TNT goes off in turn, and chests give up what they held.
            for _, item in ipairs(kind.on_blast(pos, 1) or {}) do
                minetest.add_item(pos, item)
            end
        else
            minetest.remove_node(pos)
        end
    end)
end

function requests.blast_front(blast)
    local center = position(blast.at)
    for _, player in ipairs(minetest.get_connected_players()) do
        local distance = center:distance(player:get_pos())
        if distance < blast.injury then
            local harm = distance <= blast.lethal and 1 or (blast.injury - distance) / (blast.injury - blast.lethal)
            player:set_hp(player:get_hp() - harm * player:get_properties().hp_max)
            player:add_velocity(center:direction(player:get_pos()) * (harm * blast.push))
        end
    end
end

function requests.ignite(fire)
    for_nodes_in(position(fire.at), fire.radius, 1, function(pos)
        local below = minetest.get_node(pos:offset(0, -1, 0)).name
        if minetest.get_node(pos).name == "air" and minetest.get_item_group(below, "flammable") > 0 then
            minetest.set_node(pos, {name = "fire:basic_flame"})
        end
    end)
end

local link = dofile(minetest.get_modpath("detcord") .. "/link.lua")({
    socket = insecure.require("socket.core"), -- plain "socket" does not load under mod security
    host = setting("host", "127.0.0.1"),
    port = tonumber(setting("port", 7440)),
    match = setting("match", "default"),
    token = setting("token"),
    on_request = function(request)
        if requests[request.op] then
            requests[request.op](request)
        end
    end,
})

minetest.register_globalstep(function(seconds)
    link:update(seconds)
end)

local plain_boom = tnt.boom

function tnt.boom(pos, def)
    local floor = pos.y - 0.5 -- with no floor, only a blast near y = 0 would leave a crater
    if link:submit({op = "play", effect = setting("effect", "c4"), scale = tonumber(setting("scale", 1.5)),
                    at = {pos.x, floor, pos.z}, floor = floor}) then
        minetest.remove_node(pos)
        minetest.sound_play("tnt_explode", {pos = pos, gain = 2.5, max_hear_distance = 64}, true)
    else
        plain_boom(pos, def)
    end
end
