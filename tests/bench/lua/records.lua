-- Sorting, hashing and queues.
local seed = 1
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit
end
local numbers, records, groups = {}, {}, {}
for i = 1, 100000 do table.insert(numbers, random(1000000)) end
for i = 1, 30000 do records[i] = { name = "item" .. random(5000), score = random(100000) * 30000 + i } end
table.sort(numbers)
table.sort(records, function(a, b) return a.score < b.score end)
for _, record in ipairs(records) do
  groups[record.name] = groups[record.name] or {}
  table.insert(groups[record.name], record)
end
local total, seen, queue = 0, {}, {}
for _ = 1, 100 do
  for _, group in pairs(groups) do total = total + #group end
end
for _, number in ipairs(numbers) do
  seen[number] = true
  table.insert(queue, number)
  if #queue > 20 then total = total + table.remove(queue, 1) end
end
print(numbers[500], records[500].name, total, seen[numbers[1]])
