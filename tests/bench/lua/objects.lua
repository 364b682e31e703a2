-- Methods, inheritance and operators.
local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector:dot(other) return self.x * other.x + self.y * other.y end

local Shape = {}
Shape.__index = Shape
function Shape:move(by) self.at = self.at + by end
function Shape:weight() return self:area() * self.density end
local Square = setmetatable({}, Shape)
Square.__index = Square
function Square.new(side)
  local self = setmetatable({}, Square)
  self.side, self.density, self.at = side, 2, vector(0, 0)
  return self
end
function Square:area() return self.side * self.side end

local total, step = 0, vector(1, 0.5)
for i = 1, 60000 do
  local square = Square.new(i % 10)
  for _ = 1, 6 do
    square:move(step)
    total = total + square:weight() + square.at:dot(step)
  end
end
print(total)
