-- Values, conversions, operators and statements.
print(1 / 3, -0.0 * 1, 1e15, 2 ^ 53, 1e100, 0.1 + 0.2, 1 / 0, -1 / 0, 123456.789e-9, 100 / 2, 0x10)
print(5 % 3, -5 % 3, 5 % -3, 5.5 % 2, 2 ^ -1, "10" + 1, "0x10" * 1, " 2 " ^ 2, -"3", 1 .. 2, 1.5 .. "")
print(1 < 2, "a" < "b", "a" < "A", "a\0b" < "a\0c", "" <= "", 1 == "1", 0 / 0 == 0 / 0, 0 == -0, {} == {})
print(nil and 1, false or nil, 1 and 2, nil or "x", not nil, not 0, #"a\0b", #{ 1, 2, nil, 4 })
for _, text in ipairs({ "1e2", "1e", ".5", "5.", "0x", " 7 ", "", "1 2", "-0x1F", "inf" }) do print(tonumber(text)) end
print(tonumber("ff", 16), tonumber("z", 36), tonumber("8", 8), tonumber(" 101 ", 2), tonumber(11, 2), tonumber({}))
for i = 1, 2, 0.5 do io.write(i, " ") end
for i = "3", 1, -1 do io.write(i, " ") end
for _ = 1, 0 do error("never") end
local n = 0
repeat local done = n > 2; n = n + 1 until done
while true do n = n * 2; if n > 50 then break end end
local a, b, c = 1, 2
a, b = b, a
local t = { 1, 2 }
t[a], a = 9, 1
print(n, a, b, c, t[1], t[2])
