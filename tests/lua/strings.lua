local s = "Hello, Lua world"
print(s:sub(-5), s:sub(0), s:sub(3, -20), s:upper(), s:lower(), s:reverse(), s:len(), s:byte(-2, -1))
print(string.char(72, 105), ("ab"):rep(3), ("ab"):rep(-1), s:byte(99), pcall(string.char, 256))
print(s:find("Lua"), s:find(".", 1, true), s:find("", 99), s:find("(%u)(%l+)", 2))
for _, pattern in ipairs({
  "%a+", "^%a+$", "()o()", "(%w+), (%w+)", "[^%s,]+$", "l-o", "(l)%1", "%f[%w]%w+$", "%bHa", "[a-f]?.", "[]H]", "x*",
  "((%a)%a)", ".-", "[%a-]+", "(", "%", "[a", "%1", "H)", "%b", "%f", "x[",
}) do
  print(pattern, pcall(string.match, s, pattern))
end
print(s:gsub("o", "0", 1), s:gsub("%w+", "<%0>"), s:gsub("(%w)(%w)", "%2%1%%"), s:gsub("", "-"))
print(s:gsub("%w+", { Lua = 5.1, world = false }), s:gsub("^H", string.lower), s:gsub("%w*", "x"))
print(pcall(string.gsub, s, "o", "%2"))
print(pcall(string.gsub, s, "o", { o = {} }))
for key, value in ("a=1, b=2"):gmatch("(%w+)=(%w+)") do print(key, value) end
for word in ("^a b"):gmatch("^?%a*") do io.write("[", word, "]") end
print(("%5d|%-5d|%05d|%+d|% d|%.3d|%x|%#X|%#o|%c|%%"):format(1, 2, -3, 4, 5, 6, 255, 255, 8, 65))
print(("%f|%.0f|%8.2f|%08.2f|%e|%G|%g|%#g|%5s"):format(1.5, 2.5, 1.005, -1, 12345.678, 1e-10, 1e5, 1, 1 / 0))
print(("%s|%5s|%-5s|%.2s|%q|%d|%x"):format(1, "a", "b", "cde", 'q"\n\0\r', 3.9, -1))
for _, format in ipairs({ "%y", "%d %d", "%100d", "%------d", "%" }) do print(pcall(string.format, format, 1)) end
print(("%c|%3c|%c"):format(321, 66, 2 ^ 40 + 65))
