-- Blink a NodeMCU's LED: ferrule run --board esp8266 examples/blink.lua

local LED = 4 -- D4 is GPIO2. Its LED is lit while the pin is low.
local steps = 0

gpio.mode(LED, gpio.OUTPUT)

tmr.create():alarm(250, tmr.ALARM_AUTO, function(timer)
  steps = steps + 1
  if steps % 2 == 1 then
    print("blink " .. (steps + 1) / 2)
    gpio.write(LED, gpio.LOW)
  else
    gpio.write(LED, gpio.HIGH)
  end
  if steps == 8 then
    timer:unregister()
  end
end)
