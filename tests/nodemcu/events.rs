//! Timers, tasks, errors, restarts, and how a run ends.

use std::time::Duration;

use ferrule_lua_vm::Outcome;
use serde_json::json;

use crate::{BOARDS, on};

const TICKER: &str = "tmr.create():alarm(1000, tmr.ALARM_AUTO, function() print('tick') end)";

#[test]
fn the_example_blinks_in_real_time_and_then_ends() {
    let ran = on("esp8266")
        .with(|it| it.options.time_limit = None)
        .prints(include_str!("../../examples/blink.lua"), "blink 1|blink 2|blink 3|blink 4");
    // The board pulls D4 up until it is an output.
    let later = (2..=8).map(|step| (step * 250, step % 2 == 0));
    assert_eq!(ran.edges(2), Vec::from_iter([(0, false)].into_iter().chain(later)));
    assert_eq!(ran.slept.as_secs_f64().round(), 2.0);
}

#[test]
fn callbacks_wait_for_the_script_and_go_by_priority() {
    on("esp8266").prints(
        "for priority = 0, 2 do node.task.post(priority, print) end
         node.task.post(function() print('default') node.task.post(2, function() print('next') end) print('end') end)
         tmr.create():alarm(1, tmr.ALARM_SINGLE, function() print('timer') end)
         tmr.delay(5000) print('script')",
        "script|timer|2|1|default|end|next|0",
    );
    on("esp8266").prints(
        "for _ = 1, 8 do node.task.post(type) end fails(node.task.post, type) fails(node.task.post, 3, type)",
        "Task queue overflow. Task not posted|bad argument #1 to '?' (invalid  priority)",
    );
}

#[test]
fn timers_follow_their_modes() {
    for board in BOARDS {
        on(board).prints(
            "local single, semi, auto, count = tmr.create(), tmr.create(), tmr.create(), 0
             print(single:state(), single:stop())
             single:register(10, tmr.ALARM_SINGLE, function(t) print('single', t == single, t:state()) end)
             print(single:state()) print(single:start(), single:start(), single:state())
             semi:alarm(20, tmr.ALARM_SEMI, function(t)
                 count = count + 1 print('semi', t:state()) if count == 1 then t:start() end
             end)
             auto:alarm(5, tmr.ALARM_AUTO, function(t) print('auto', count, t:stop(), t:state()) end)
             auto:interval(100)",
            "nil false|false 0|true false true 0|single true nil|semi false 2|semi false 2|auto 2 true false 1",
        );
    }
    on("esp8266").prints(
        "local t = tmr.create()
         fails(function() t:alarm(0, 0, print) end) fails(function() t:alarm(1, 3, print) end)
         fails(function() t:alarm(1, 0) end) fails(function() t.start() end) fails(function() tmr.delay(0) end)
         t:alarm(10, 0, function() print(math.floor(tmr.now() / 1000), tmr.time()) end) tmr.delay(8000) t:start(true)",
        "bad argument #1 to 'alarm' (Range: 1-0x68D7A3)|bad argument #2 to 'alarm' (Invalid mode)|\
         bad argument #3 to 'alarm' (Must be function)|bad argument #1 to 'start' (tmr.timer expected, got no value)|\
         bad argument #1 to 'delay' (wrong arg range)|18 0",
    );
}

#[test]
fn only_a_running_timer_keeps_itself_alive() {
    on("esp32").prints(
        "local seen = setmetatable({}, { __mode = 'v' })
         for _, name in ipairs({ 'alarm', 'register' }) do
             local t = tmr.create() seen[name] = t t[name](t, 5, tmr.ALARM_SEMI, function() print(name, t ~= nil) end)
         end
         node.task.post(function() collectgarbage() collectgarbage() print(seen.register) end)",
        "nil|alarm true",
    );
}

#[test]
fn a_run_ends_at_its_limit_or_with_a_fast_script_or_at_ctrl_c() {
    assert_eq!(on("esp32").lasting(3500).prints(TICKER, "tick|tick|tick").slept, Duration::ZERO);
    on("esp32").with(|it| (it.options.time_limit, it.options.fast) = (None, true)).prints(TICKER, "");
    on("esp32").with(|it| it.host.interrupt_after = Some(10)).prints(TICKER, "tick|tick");
    let busy = "node.setonerror(print) node.task.post(function() print('in') while true do end end)";
    on("esp32").with(|it| it.host.interrupt_after = Some(1)).prints(&format!("{TICKER} {busy}"), "in");
    let endless = "local function again() node.task.post(again) end again()";
    on("esp8266").collecting_rarely().lasting(20).prints(endless, "");
}

#[test]
fn an_error_in_a_callback_ends_the_run_unless_it_is_handled() {
    let failing = "tmr.create():alarm(5, tmr.ALARM_SINGLE, function()\n error('boom')\n end)";
    let ran = on("esp8266").run(&format!("{TICKER} {failing}"));
    assert!(ran.errors.starts_with("init.lua:2: boom\nstack traceback:"), "{}", ran.errors);
    let Outcome::Raised(uncaught) = ran.outcome else { panic!("{:?}", ran.outcome) };
    assert_eq!((&*uncaught.message, uncaught.frames.last().unwrap().line, &*ran.printed), ("boom", 2, ""));

    assert!(matches!(on("esp32").run("node.task.post(function() error() end)").outcome, Outcome::Raised(_)));

    let handler = "node.setonerror(function(text) print(text:match('(.-)\\nstack traceback')) end)";
    on("esp32").lasting(1500).prints(&format!("{handler} {TICKER} {failing}"), "init.lua:2: boom|tick");
    assert!(
        on("esp32").run(&format!("node.setonerror(error) {failing}")).errors.contains("stack traceback:")
    );
}

#[test]
fn a_restart_keeps_files_and_the_rtc() {
    on("esp8266").prints(
        "local starts = rtcmem.read32(0) rtcmem.write32(0, starts + 1)
         print(starts, left, file.getcontents('note'), rtctime.get() > 0, tmr.time(), select(2, node.bootreason()))
         left = true
         if starts == 0 then file.putcontents('note', 'kept') rtctime.set(1000) node.restart() print('goes on')
         elseif starts == 1 then node.dsleep(5000000)
         elseif starts == 2 then print((rtctime.get())) tmr.softwd(1)
         else node.dsleep(0) end",
        "0 nil nil false 0 0|goes on|1 nil kept true 0 4|2 nil kept true 0 5|1005|3 nil kept true 0 4",
    );
    let program =
        "print(node.bootreason()) if node.bootreason() == 1 then pcall(node.restart) print('never') end";
    on("esp32").prints(program, "1 8|2 19 0");
    let ran = on("esp32").with(|it| (it.options.time_limit, it.options.fast) = (None, true)).run(program);
    assert_eq!(ran.errors, "The board has reset. With --for, the script would start again.\n");
}

#[test]
fn a_pin_ends_an_esp32s_deep_sleep() {
    let button = json!({"kind": "button", "pin": 0, "script": [{"at_ms": 3000, "pressed": true}]});
    on("esp32").parts(json!([button])).prints(
        "print((time.get())) if node.bootreason() == 1 then node.dsleep({ gpio = 0, level = 0, secs = 30 }) end",
        "0|3",
    );
}

#[test]
fn a_long_task_is_told_of_the_watchdog() {
    let wait = |inside: &str| format!("\nwhile tmr.time() < 4 do {inside} ('x'):rep(9999) end print('done')");
    let ran = on("esp8266").collecting_rarely().run(&wait(""));
    assert!(ran.errors.starts_with("init.lua:2: The ESP8266's watchdog would reset"), "{}", ran.errors);
    assert_eq!((ran.errors.lines().count(), &*ran.printed), (1, "done\n"));
    on("esp8266").collecting_rarely().prints(&wait("tmr.wdclr();"), "done");
    on("esp8266").prints("tmr.delay(5000000) tmr.create():alarm(9000, 0, function() tmr.delay(1) end)", "");
}

#[test]
fn the_heap_is_the_size_that_was_asked_for() {
    let program = "local free, list = node.heap(), {}
         for i = 1, 50 do list[i] = { i } end
         local taken = free - node.heap() list = nil
         print(math.ceil(free / 4096) * 4, taken > 2000 and taken < 4000, free - node.heap() < 200)
         print(pcall(function() local all = {} for i = 1, 2000 do all[i] = {} end end))";
    on("esp8266").collecting_rarely().prints(program, "44 true true|false not enough memory");
    on("esp8266")
        .collecting_rarely()
        .with(|it| it.options.heap_bytes = 200 << 10)
        .prints(program, "200 true true|true");
}

#[test]
fn a_station_connects_to_any_network() {
    on("esp8266").prints(
        "wifi.setmode(wifi.STATION)
         wifi.eventmon.register(wifi.eventmon.STA_CONNECTED, function(t) print(t.SSID, wifi.sta.getip()) end)
         wifi.sta.config({ ssid = 'home', pwd = 'secret12', got_ip_cb = function(t)
             print(t.IP, wifi.sta.status() == wifi.STA_GOTIP) wifi.sta.disconnect(function(t) print(t.reason) end)
         end })
         print(wifi.sta.status() == wifi.STA_CONNECTING)",
        "true|home nil|127.0.0.1 true|8",
    );
    on("esp32").prints(
        "wifi.mode(wifi.STATION) wifi.sta.config({ ssid = 'home' }) fails(wifi.sta.connect)
         wifi.sta.on('start', wifi.sta.connect) wifi.sta.on('got_ip', function(name, t) print(name, t.ip) end)
         wifi.start()",
        "connect failed, code 12290|got_ip 127.0.0.1",
    );
}
