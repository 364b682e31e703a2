local function count(t) local n = 0; for _ in pairs(t) do n = n + 1 end; return n end
local kept = {}
local keys, values = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
local function fill()
  for i = 1, 10 do keys[{}], keys["s" .. i], values[i], values["s" .. i] = i, {}, {}, "v" .. i end
  keys[kept], values.kept = 1, kept
  local proxies = {}
  for i = 1, 3 do
    proxies[i] = newproxy(true)
    getmetatable(proxies[i]).__gc = function(self) print("finalized", i); kept.revived = self end
  end
  values.proxy = proxies[1]
end
fill()
collectgarbage()
collectgarbage()
print(count(keys), count(values), values.proxy, type(kept.revived))
local before = collectgarbage("count")
local big = ("x"):rep(1e6)
print(collectgarbage("count") - before > 900)
big = nil
for _ = 1, 8 do collectgarbage() end
print(collectgarbage("count") - before < 100, collectgarbage("setpause", 150), collectgarbage("setpause", 200))
repeat until collectgarbage("step")

-- A seeded graph that keeps changing: every node that can be reached must stay as it was made.
math.randomseed(11)
local nodes, sum = {}, 0
for id = 1, 300 do
  local label = "node" .. id .. ("."):rep(math.random(0, 3) * 900)
  nodes[math.random(20)] = { id = id, label = label, check = function() return #label end, nodes[math.random(20)] }
end
for slot = 1, 20 do
  local node = nodes[slot]
  while node do
    assert(node.label:match("%d+") == tostring(node.id) and node.check() == #node.label)
    sum, node = sum + node.id, node[1]
  end
end
print(sum)
last = newproxy(true)
getmetatable(last).__gc = function() print("at the end") end
