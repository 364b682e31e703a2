-- Message handlers that fail, calls that take a shortcut, and functions of many blocks.
local tries = 0
print(xpcall(error, function(e) tries = tries + 1 if tries < 3 then error("again " .. tries, 0) end return e end))
print(xpcall(error, function(e) error(e) end))
print(xpcall(error, setmetatable({}, { __call = function() return "called" end })))

local list = { 1, nil, nil, nil }
print(select("#", table.insert(list, 2)), (table.insert(list, 3)), #list)
print((assert(1, "unused")), assert(2, "kept"))
print((select(2, "a", "b", "c")), (select(4, "a")), (select(-1, "a", "b")), select(2, "a", "b", "c"))

-- Each shift puts other ops at the end of a block.
local step = "if n % 3 == 0 then n = n + select('#', ...) else local f = function() return n end n = f() + #{ ... } end "
for shift = 0, 30, 3 do
  local long = loadstring("local n = 0 " .. ("n = n + 1 "):rep(shift) .. "for _ = 1, 9 do " .. step:rep(70) .. "end return n")
  io.write(long(1, 2), " ")
end
print()
