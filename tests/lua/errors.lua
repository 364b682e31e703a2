local up, t = nil, { a = {} }
for _, fails in ipairs({
  function() return missing.x end,
  function() local here; here.x = 1 end,
  function() return up + 1 end,
  function() return t.a.b.c end,
  function() t:nothing() end,
  function() return t[1][2] end,
  function() return "a" .. t.a end,
  function() local s = "x"; return 1 + s end,
  function() return #up end,
  function() return t < t end,
  function() return 1 < "2" end,
  function() t[nil] = 1 end,
  function() t[0 / 0] = 1 end,
  function() for _ = 1, t do end end,
  function() for _ in up do end end,
  function() return (up or missing)() end,
  function() string.rep() end,
  function() ("x"):rep({}) end,
  function() setmetatable(1) end,
  function() error("plain", 0) end,
  function() (function() error("caller", 2) end)() end,
  function() error(12) end,
  function() error() end,
  function() assert(false) end,
  function() assert(nil, "message") end,
  function() return setmetatable({}, { __index = function(self, key) return self[key] end }).x end,
  function() local function f() return 1 + f() end f() end,
  function() unpack({}, 1, 1e6) end,
}) do
  print(pcall(fails))
end
print(select(2, pcall(error, t)) == t, xpcall(function() return 1, 2 end, print))
print(xpcall(function() error("x") end, function(message) return "handled " .. message end))
print(xpcall(error, error))
print(xpcall(function() local function f() return 1 + f() end f() end, string.upper))
