-- The order of `pairs` and the border that `#` finds, through seeded changes; and the table library.
local function show(t)
  local parts = {}
  for key, value in pairs(t) do parts[#parts + 1] = tostring(key) .. "=" .. tostring(value) end
  return #t .. ": " .. table.concat(parts, " ")
end
collectgarbage("stop")
math.randomseed(5)
local keys = { true, false, 0, -1, 0.5, 1e10, "a", "bb", "ccc", "name", "x", "y", ("long"):rep(20) }
for round = 1, 40 do
  local t = ({ {}, { 1, 2, 3 }, { x = 1, y = 2, z = 3 }, { nil, 2, nil, 4, n = 1 } })[round % 4 + 1]
  for step = 1, round * 3 do
    local key = math.random(3) == 1 and keys[math.random(#keys)] or math.random(round)
    t[key] = math.random(4) > 1 and step or nil
  end
  print(show(t))
end
collectgarbage("restart")
local list = { "a", "b", "c" }
table.insert(list, "d"); table.insert(list, 1, "z"); table.insert(list, 8, "far")
print(show(list), table.maxn(list), table.remove(list, 2), table.remove(list), table.remove({}))
print(table.concat({ 1, 2.5, "x" }, ", ", 2), pcall(table.concat, { 1, {} }))
local people = {}
for i = 1, 40 do people[i] = { id = i, age = math.random(5) } end
table.sort(people, function(a, b) return a.age < b.age end)
table.foreachi(people, function(_, person) io.write(person.id, " ") end)
print(pcall(table.sort, { 3, 1, 2, 5, 4 }, function() return true end))
print(pcall(table.sort, { 1, "a" }))
print(next({}), pcall(next, {}, 1))
