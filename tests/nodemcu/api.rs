//! The editor's description of the firmware, against what a program finds.

use std::collections::BTreeSet;

use ferrule_boards::lua::Kind;

use crate::{BOARDS, on};

/// Prints each name that can be reached, with its type, and an example of each type that is simulated.
const WALK: &str = r#"
    local function walk(prefix, holder)
        for name, value in pairs(holder) do
            if not name:find("^__") then
                print(prefix .. name, type(value))
                local is_data = name == "_G" or name == "ROM" or prefix == "package."
                if type(value) == "table" and not is_data then walk(prefix .. name .. ".", value) end
            end
        end
    end
    walk("", _G)
    local objects = { Timer = tmr.create(), JsonEncoder = sjson.encoder({}), JsonDecoder = sjson.decoder() }
    objects.FlashFile = file.open and file.open("a", "w")
    objects.Pixels = ws2812.newBuffer(1, 3)
    objects.File = io and io.stdout
    objects.LedChannel = ledc and ledc.newChannel({ gpio = 2, mode = 0, timer = 0, channel = 0, frequency = 50, duty = 0 })
    for name, object in pairs(objects) do walk(name .. ":", getmetatable(object).__index) end
"#;

/// The modules whose every constant is simulated.
const WHOLE: [&str; 11] =
    ["gpio", "tmr", "pwm", "ledc", "adc", "uart", "node", "file", "bit", "sjson", "i2c"];

#[test]
fn the_editor_and_the_vm_agree_name_by_name() {
    for board in BOARDS {
        let ran = on(board).collecting_rarely().run(WALK);
        assert_eq!(ran.errors, "");
        let mut found = BTreeSet::from_iter(ran.printed.lines().map(String::from));
        let mut refused = Vec::new();
        for entry in ferrule_boards::find(board).unwrap().lua().entries() {
            let type_name = match entry.kind {
                Kind::Table { .. } => "table",
                Kind::Function { .. } => "function",
                Kind::Constant => "number",
                Kind::Value("nil") => continue,
                Kind::Value("File") => "userdata",
                Kind::Value(type_name) => type_name,
            };
            let is_of_other_type =
                entry.path().contains(':') && !ran.printed.contains(&format!("\n{}:", entry.owner));
            if !found.remove(&format!("{} {type_name}", entry.path())) && !is_of_other_type {
                assert!(
                    !WHOLE.contains(&entry.owner) || type_name == "table",
                    "{board} lacks {}",
                    entry.path()
                );
                refused.push(entry.path());
            }
        }
        assert_eq!(found, BTreeSet::new(), "the editor does not know these on {board}");
        let lookups =
            String::from_iter(refused.iter().map(|path| format!("fails(function() return {path} end) ")));
        let expected = String::from_iter(refused.iter().map(|path| format!("{path} is not simulated|")));
        on(board).collecting_rarely().prints(&lookups, &expected);
    }
}

#[test]
fn what_is_not_simulated_says_so() {
    on("esp8266").prints(
        "fails(net.createServer) fails(function() return u8g2.font_6x10_tf end) fails(node.input, 'x')
         fails(function() return mqtt.CONN_FAIL_DNS end) print(mqtt.typo, gpio.typo)",
        "net.createServer is not simulated|u8g2.font_6x10_tf is not simulated|node.input is not simulated|\
         mqtt.CONN_FAIL_DNS is not simulated|nil nil",
    );
}

#[test]
fn the_standard_library_is_the_firmwares() {
    let program =
        "print(type(io), os, arg, math.sin, (pcall(require, 'os')), require('tmr') == tmr, ROM.gpio == gpio)";
    on("esp8266").prints(program, "nil nil nil nil false true true");
    on("esp32").prints(program, "table nil nil nil false true true");
    on("pico").prints("print(tmr, type(os))", "nil table");
}

/// Calls all that returns soon with arguments drawn at random, and then lets the callbacks run.
const CARELESS: &str = r#"
    local names, functions = {}, {}
    local function add(prefix, holder, object)
        for name, value in pairs(holder) do
            local path = prefix .. name
            if type(value) == "table" and name ~= "__index" then add(path .. ".", value)
            elseif type(value) == "function" and not path:find("sleep") and not slow[name] then
                names[#names + 1] = path
                functions[path] = object and function(...) return value(object, ...) end or value
            end
        end
    end
    local settings = { gpio = 2, dir = 3, tx = 17, rx = 16, ssid = "a", pin = 2, data = "abc", mode = 0, timer = 0,
        channel = 0, frequency = 1, duty = 0, bits = 20 }
    local objects = { tmr.create(), sjson.decoder(), sjson.encoder({ 1 }), ws2812.newBuffer(4, 3),
        ledc and ledc.newChannel(settings) or file.open("z", "w+") }
    for module in node.info("build_config").modules:gmatch("[^,]+") do add(module .. ".", _G[module]) end
    for place, object in ipairs(objects) do add(place .. ":", getmetatable(object), object) end
    local values = { 0, 0, 1, 1, 1, 2, 2, 3, 5, -1, 13, 1023, 2 ^ 31, 2 ^ 31 - 1, 1e300, 0 / 0, 0.5, "", "data", "a", "up", "w+",
        "[1,", true, false, {}, { 1, 2 }, settings, function() end, unpack(objects) }
    for _ = 1, 8000 do
        local arguments = {}
        for place = 1, math.random(0, 6) do arguments[place] = values[math.random(#values)] end
        pcall(functions[names[math.random(#names)]], unpack(arguments))
        tmr.wdclr()
    end
    print("survived")
"#;

#[test]
fn wrong_arguments_are_only_errors() {
    let slow =
        "local slow = { restart = 1, softwd = 1, serout = 1, delay = 1, fadewithtime = 1, fadewithstep = 1 }";
    for board in BOARDS {
        let ran = on(board)
            .collecting_rarely()
            .with(|it| it.options.heap_bytes = 1 << 20)
            .run(&format!("{slow}{CARELESS}"));
        assert!(ran.printed.ends_with("survived\n"), "{board}: {}", ran.errors);
    }
}
