-- A link to the daemon that never blocks. Across lost connections each event plays once and each request comes once.
-- It knows nothing of TNT: see "Reconnecting" in docs/game-server.md.

local MOST_UNANSWERED = 4096 -- as many ids as the daemon remembers
local RETRY_SECONDS = 1
local PATIENCE_SECONDS = 10

local Link = {}
Link.__index = Link

function Link:write(message)
    self.output = self.output .. minetest.write_json(message):gsub("\n", "") .. "\n"
end

-- False if the daemon is away or far behind.
function Link:submit(event)
    if not self.live or #self.unanswered >= MOST_UNANSWERED then
        return false
    end
    self.last_id = self.last_id + 1
    event.id = self.last_id
    table.insert(self.unanswered, event)
    self:write(event)
    return true
end

function Link:connect()
    self.connection = assert(self.socket.tcp())
    self.connection:settimeout(0)
    self.connection:connect(self.host, self.port)
    self.connection:setoption("tcp-nodelay", true)
    self.input, self.output, self.waited = "", "", 0
    self:write({op = "hello", match = self.match, producer = "luanti", run = self.run, token = self.token,
                received = self.received})
end

function Link:hang_up(reason)
    if reason ~= self.last_reason then
        minetest.log("warning", "[detcord] no link to " .. self.host .. ":" .. self.port .. ": " .. reason)
    end
    self.connection:close()
    self.connection, self.live, self.waited, self.last_reason = nil, false, 0, reason
end

function Link:take(answer)
    if answer.op == "welcome" then
        minetest.log("action", "[detcord] joined the match " .. answer.match)
        self.live, self.last_reason = true, nil
        self.received = math.min(self.received, answer.seq) -- a new match counts from 1 again
        for _, event in ipairs(self.unanswered) do
            self:write(event)
        end
    elseif answer.op == "error" and (not self.live or answer.code == "match_ended") then
        self:hang_up(answer.message)
    elseif answer.op == "ack" or answer.op == "error" then
        if answer.id then
            table.remove(self.unanswered, 1)
        end
        if answer.message then
            minetest.log("error", "[detcord] " .. answer.message)
        end
    elseif answer.seq and answer.seq > self.received then
        self.received = answer.seq
        self.on_request(answer)
        self:write({op = "received", seq = answer.seq})
    end
end

function Link:read()
    while self.connection do
        local line, problem, part = self.connection:receive("*l", self.input)
        self.input = part or ""
        if line then
            self.waited = 0
            self:take(minetest.parse_json(line) or {})
        elseif problem == "timeout" then
            return
        else
            self:hang_up(problem)
        end
    end
end

function Link:update(seconds)
    local expecting = not self.live or #self.unanswered > 0
    self.waited = expecting and self.waited + seconds or 0
    if not self.connection and self.waited >= RETRY_SECONDS then
        self:connect()
    end
    self:read()
    if self.connection and self.waited > PATIENCE_SECONDS then
        self:hang_up("it does not answer")
    end
    if self.connection and self.output ~= "" then
        local all, _, some = self.connection:send(self.output)
        self.output = self.output:sub((all or some) + 1)
    end
end

-- `link` has socket, host, port, match, on_request and perhaps token.
return function(link)
    link.run = string.format("%d-%.0f", os.time(), minetest.get_us_time())
    link.unanswered, link.last_id, link.received, link.waited = {}, 0, 0, RETRY_SECONDS
    return setmetatable(link, Link)
end
