local meta = {}
for _, name in ipairs({ "add", "sub", "mul", "div", "mod", "pow", "unm", "concat", "call", "index" }) do
  meta["__" .. name] = function(a, b) return name .. "(" .. type(a) .. "," .. type(b) .. ")" end
end
local o, p = setmetatable({}, meta), setmetatable({}, meta)
print(o + 1, 1 - o, o * "x", o / o, o % 1, 1 ^ o, -o, "a" .. "b" .. o, o .. 1 .. 2, o(1), o.key, o[1])
meta.__eq = function() return 1 end
meta.__lt = function(a) return rawequal(a, o) end
print(o == p, o ~= p, o == {}, o < p, o > p, o <= p, o >= p, pcall(function() return o < 1 end))
local store = {}
meta.__newindex = store
o.x, o[1] = 1, 2
rawset(o, "y", 3)
o.y = 4
print(store.x, store[1], rawget(o, "x"), o.y)
meta.__tostring, meta.__metatable = function() return "object" end, "locked"
print(o, getmetatable(o), pcall(setmetatable, o, {}))
local base = { greet = function() return "base" end }
local derived = setmetatable({}, { __index = base })
local object = setmetatable({}, { __index = derived })
for round = 1, 3 do
  print(object:greet())
  derived.greet = round == 1 and function() return "derived" end or nil
end
local loop = {}
print(pcall(function() return setmetatable(loop, { __index = loop }).x end))
local proxy = newproxy(true)
getmetatable(proxy).__len = function() return 42 end
print(#proxy, getmetatable(newproxy(proxy)) == getmetatable(proxy), ("x"):rep(2), getmetatable("").__index == string)
