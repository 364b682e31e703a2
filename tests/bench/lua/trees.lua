-- Short-lived trees beside one that stays: allocation and collection.
local function build(depth)
  if depth == 0 then return {} end
  return { build(depth - 1), build(depth - 1) }
end
local function count(tree)
  if tree[1] then return 1 + count(tree[1]) + count(tree[2]) end
  return 1
end
local kept, total = build(14), 0
for depth = 4, 12, 4 do
  for _ = 1, 2 ^ (17 - depth) do total = total + count(build(depth)) end
end
print(total, count(kept))
