-- Floats in the fields of tables.
local bodies = {}
for i = 1, 6 do
  bodies[i] = { x = math.cos(i) * i, y = math.sin(i) * i, vx = -math.sin(i) * 0.3, vy = math.cos(i) * 0.3, mass = 1 / i }
end
for _ = 1, 50000 do
  for i = 1, #bodies do
    local a = bodies[i]
    for j = i + 1, #bodies do
      local b = bodies[j]
      local dx, dy = a.x - b.x, a.y - b.y
      local squared = dx * dx + dy * dy + 0.01
      local pull = 0.001 / (squared * math.sqrt(squared))
      a.vx, a.vy = a.vx - dx * b.mass * pull, a.vy - dy * b.mass * pull
      b.vx, b.vy = b.vx + dx * a.mass * pull, b.vy + dy * a.mass * pull
    end
  end
  for _, body in ipairs(bodies) do body.x, body.y = body.x + body.vx * 0.001, body.y + body.vy * 0.001 end
end
print(string.format("%.9f %.9f", bodies[1].x, bodies[6].y))
