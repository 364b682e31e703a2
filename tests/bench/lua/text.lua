-- Formatting, joining and searching the lines of a log.
local lines = {}
for i = 1, 40000 do
  lines[#lines + 1] = string.format("%05d sensor%d temp=%.2f", i, i % 97, i / 7) .. " state=" .. (i % 3 == 0 and "on" or "off")
end
local log, counts, sum = table.concat(lines, "\n"), {}, 0
for word in log:gmatch("%a+%d*") do counts[word] = (counts[word] or 0) + 1 end
for _, line in ipairs(lines) do
  sum = sum + tonumber(line:match("temp=([%d.]+)")) + #line:upper():gsub("%s+", "_")
end
local swapped, spaces = log:gsub("(%w+)=(%w+)", function(key, value) return value .. ":" .. key end), 0
for i = 1, #log, 2 do
  if log:sub(i, i) == " " then spaces = spaces + 1 end
end
print(#swapped, counts.sensor5, sum, spaces)
