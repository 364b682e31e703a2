local counter = require("modules.counter")
print(counter == require("modules.counter"), counter == modules.counter, counter.loads, counter._NAME, counter._PACKAGE)
package.preload.made = function(name) return { name = name } end
package.preload.empty = function() end
package.preload.cycle = function() require("cycle") end
print(require("made").name, require("empty"), package.loaded.string == string, pcall(require, "cycle"))
print(select(2, pcall(require, "absent")):match("^[^\n]*\n[^\n]*\n[^\n]*"))
for _, library in ipairs({ string, table, math, os, io, debug, coroutine }) do
  for name in pairs(library) do io.write(name, " ") end
  print()
end
