-- Coroutines as generators and as tasks.
local function numbers(last)
  return coroutine.wrap(function() for i = 1, last do coroutine.yield(i) end end)
end
local function filter(source, keeps)
  return coroutine.wrap(function() for x in source do if keeps(x) then coroutine.yield(x) end end end)
end
local total = 0
for x in filter(numbers(600000), function(x) return x % 3 > 0 end) do total = total + x end
for i = 1, 50000 do
  local task = coroutine.create(function(x) for _ = 1, 4 do x = coroutine.yield(x + 1) end return x end)
  while coroutine.status(task) ~= "dead" do
    local _, value = coroutine.resume(task, i)
    total = total + value
  end
end
print(total)
