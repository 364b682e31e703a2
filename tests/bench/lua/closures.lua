-- Recursion, closures, varargs and protected calls.
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end
local function compose(f, g) return function(x) return f(g(x)) end end
local function adder(n) return function(x) return x + n end end
local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end
local total = fib(29)
for i = 1, 200000 do
  total = compose(adder(i), adder(-1))(total) % 1000003 + sum(i, 2, 3)
  local _, value = pcall(adder(1), total)
  total = value
end
print(total)
