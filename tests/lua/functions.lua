-- Calls, varargs, tail calls, closures and environments.
local function three() return 1, 2, 3 end
print(three(), three())
print((three()), #{ three(), three() }, select("#"), select("#", nil, nil), select(-1, three()), select(2, three()))
local function old(first, ...) return first, arg.n, arg[1], arg[2] end
local function new(first, second, ...) local x, y = ... return first, second, x, y, arg, ... end
print(old(), old(1, 2, 3))
print(new(1))
print(new(1, 2, 3, 4, 5))
local function down(n, ...) if n == 0 then return ... end return down(n - 1, ...) end
print(down(30000, "tail", "calls"), unpack({ 1, 2, 3 }, -1, 2))
local counters = {}
for i = 1, 3 do
  local count = i * 10
  counters[i] = { function() count = count + i end, function() return count end }
end
counters[2][1]()
print(counters[1][2](), counters[2][2]())
local function deep(n) local x = n; local function get() return x end; return n > 0 and deep(n - 1) + get() or 0 end
print(deep(150))
local sandboxed = setfenv(function() value = 1; return print end, {})
print(sandboxed(), value, getfenv(sandboxed).value, getfenv(0) == _G, getfenv(print) == _G)
print(loadstring("return ...")(4, 5), loadstring("x =", "=name"))
print(loadstring(string.dump(three))())
print(loadstring(string.dump(three):sub(1, 30)))
local pieces = { "return ", 6, " * 7" }
print(load(function() return table.remove(pieces, 1) end)(), pcall(load, function() return {} end))
print(loadfile("missing.lua"))
