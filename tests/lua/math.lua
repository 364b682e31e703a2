for _, name in ipairs({ "abs", "ceil", "floor", "exp", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "deg", "rad" }) do
  print(name, math[name](-0.5), math[name]("2.25"))
end
print(math.sqrt(2), math.log(10), math.log10(1000), math.asin(1), math.acos(0), math.atan2(1, -1), math.pow(2, 10))
print(math.fmod(-7, 3), math.ldexp(3, 4), math.min(3, 1, 2), math.max(1, 2), math.pi, -math.huge, math.frexp(48))
print(math.modf(-3.25))
print(math.random(), math.random(100), math.random(-5, 5))
for _, seed in ipairs({ 0, 42, -7, 2 ^ 31 - 1 }) do
  math.randomseed(seed)
  print(math.random(), math.random(1000))
end
print(pcall(math.random, 0))
print(pcall(math.floor, "x"))
