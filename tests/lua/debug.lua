local shared = "upvalue"
local function inspect(first)
  local second = shared
  local info = debug.getinfo(1)
  print(info.name, info.namewhat, info.what, info.short_src, info.currentline, info.linedefined, info.nups)
  print(debug.getlocal(1, 1), debug.setlocal(1, 2, "changed"), second)
  print(debug.traceback("here"))
end
local function by_tail() return inspect(1) end
inspect(1)
by_tail()
print(debug.getinfo(print).what, debug.getinfo(50), debug.setupvalue(inspect, 1, 2), debug.getupvalue(inspect, 1))
local function deep(n) if n == 0 then print(debug.traceback()) else deep(n - 1) end end
deep(30)
local events = {}
debug.sethook(function(event, line) events[#events + 1] = line or event end, "l")
for i = 1, 2 do
  shared = math.abs(i)
end
debug.sethook()
print(table.concat(events, " "))
debug.sethook(function() error("too long", 0) end, "", 1000)
local result = { pcall(function() while true do end end) }
debug.sethook()
print(unpack(result))
debug.setmetatable(1, { __index = math })
print((2.5):floor(), debug.getmetatable(0).__index == math, debug.getfenv(inspect) == _G)
