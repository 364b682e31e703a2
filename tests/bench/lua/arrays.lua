-- A sieve, a product of matrices and an edit distance.
local primes = 0
for _ = 1, 5 do
  local composite = {}
  for i = 1, 200000 do composite[i] = false end
  for i = 2, 200000 do
    if not composite[i] then
      primes = primes + 1
      for j = i * 2, 200000, i do composite[j] = true end
    end
  end
end
local n, a, product = 130, {}, {}
for i = 1, n do
  a[i] = {}
  for j = 1, n do a[i][j] = (i * j) % 7 end
end
for i = 1, n do
  product[i] = {}
  for j = 1, n do
    local sum = 0
    for k = 1, n do sum = sum + a[i][k] * a[k][j] end
    product[i][j] = sum
  end
end
local s, t, previous = ("kitten"):rep(120), ("sitting"):rep(100), {}
for j = 0, #t do previous[j] = j end
for i = 1, #s do
  local row = { [0] = i }
  for j = 1, #t do
    row[j] = math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (s:byte(i) == t:byte(j) and 0 or 1))
  end
  previous = row
end
print(primes, product[n][n], previous[#t])
