//! Files, bits, JSON and other encodings.

use crate::on;

#[test]
fn files_are_read_and_written_by_object_or_as_the_last_opened() {
    on("esp8266").file("given.txt", "one\ntwo;three").prints(
        "local f = file.open('given.txt')
         print(#f:readline(), f:read(';'), f:read(2), f:seek(), f:read(), f:read(), f:write('x'))
         print(f:seek('set', 4), f:read(3), f:seek('end', -1), f:seek('end', 5), f:seek('set', -1))
         f:close() fails(f.read, f) print(file.open('missing'), file.open('missing', 'wb'))
         file.open('log/a.txt', 'w') print(file.writeline('a'), file.read()) file.close() fails(file.write, 'x')
         file.open('log/a.txt', 'a+') file.write(12) file.seek('set') print(#file.read(), file.stat('log/a.txt').size)
         print(file.rename('log/a.txt', 'given.txt'), file.rename('log/a.txt', 'b/c'), file.exists('b'))
         for name, size in pairs(file.list('^b')) do print(name, size) end
         file.remove('given.txt') print(file.exists('given.txt')) fails(file.open, ('x'):rep(32))
         file.format() print(next(file.list()))",
        "4 two; th 10 ree nil nil|4 two 12 nil nil|open a file first|nil nil|true nil|open a file first|4 4|\
         false true false|b/c 4|false|bad argument #1 to '?' (filename invalid)|format done.|nil",
    );
}

#[test]
fn an_esp32_opens_files_through_io() {
    on("esp32").prints(
        "file.mkdir('d') local f = io.open('d/a', 'w') f:write('abc') f:close()
         print(file.open, file.list('d').a, file.exists('d')) fails(file.rmdir, 'd')",
        "nil 3 true|failed to remove directory 'd'; code 39",
    );
}

#[test]
fn compiled_and_written_files_can_be_loaded() {
    on("esp8266").file("answer.lua", "return 42").file("bad.lua", "x = = 1").prints(
        "node.compile('answer.lua') file.remove('answer.lua') print(require('answer'), dofile('answer.lc'))
         file.putcontents('made.lua', 'return 7') print(dofile('made.lua'))
         fails(node.compile, 'answer.lc') fails(node.compile, 'bad.lua')",
        "42 42|7|not a .lua file|bad.lua:1: unexpected symbol near '='",
    );
}

#[test]
fn a_script_in_a_folder_finds_its_neighbours() {
    on("esp8266")
        .with(|it| it.options.search_path.insert(1, "src".into()))
        .file("src/near.lua", "return 1")
        .file("lib/far.lua", "return 2")
        .prints(
            "print(dofile('near.lua'), require('near'), require('far'), file.exists('near.lua'))",
            "1 1 2 true",
        );
}

#[test]
fn bits_are_signed_32_bit_integers() {
    on("esp8266").prints(
        "print(bit.band(0xff, 0x3c, 0x0f), bit.bor(1, 2, 4), bit.bxor(5, 1), bit.bnot(0), bit.band(0xffffffff))
         print(bit.lshift(1, 31), bit.rshift(-1, 28), bit.arshift(-16, 2), bit.bit(4), bit.set(0, 0, 3), bit.clear(15, 1))
         print(bit.isset(4, 2), bit.isclear(4, 2))",
        "12 7 4 -1 -1|-2147483648 15 -4 16 9 13|true false",
    );
}

#[test]
fn json_is_encoded() {
    on("esp8266").prints(
        r#"print(sjson.encode({ 1, -2.5, 0.1, 1 / 0, true, sjson.decode('[null]')[1], {}, { a = 'x"\n\1' }, function() return 3 end }))
           print(sjson.encode({ [3] = 'n' }, { null = 'n' }), sjson.encode({ [0] = 1 }))
           local loop = {} loop[1] = loop fails(sjson.encode, loop) fails(sjson.encode, { tmr.create() })
           local encoder = sjson.encoder({ 10, 20 }) print(encoder:read(4), encoder:read(), (encoder:read()))"#,
        r#"[1,-2.5,0.1000000000000000056,null,true,null,[],{"a":"x\"\n\u0001"},3]|[null,null,null] {"0":1}|encoder stack overflow|Cannot encode type 7|[10, 20] nil"#,
    );
}

#[test]
fn json_is_decoded() {
    on("esp32").prints(
        r#"local t = sjson.decode(' {"a": [1, -2e1, null, {}], "s": "\\u00e9\\t\\/", "b": false} rest')
           print(t.a[2], type(t.a[3]), #t.a, t.s, t.b, sjson.decode('[null]', { null = 0 })[1])
           local paths = { checkpath = function(_, path) print(table.concat(path, '.')) return path[1] ~= 'skip' end }
           print(sjson.decode('{"skip": [[]], "k": 1}', { metatable = paths }).skip)
           for _, text in ipairs({ '[1', '5', '"a"', '[1,]', '[1}', '{"a"}', '{1:2}', '[01]', '[tru]', '<html>', '[1 2]', ('['):rep(20) }) do
               print((select(2, pcall(sjson.decode, text)):match('%S+$')))
           end"#,
        "-20 userdata 4 é / false 0||skip|skip.1|nil|sjson.decode|sjson.decode|STRING_OUTSIDE_CONTAINER|TRAILING_COMMA|\
         BRACKET_MISMATCH|VALUE_EXPECTED|HKEY_EXPECTED|INVALID_NUMBER|SPECIAL_INCOMPLETE|SPECIAL_EXPECTED|CANT_INSERT|\
         LEVELS_EXCEEDED",
    );
}

#[test]
fn random_json_survives_any_split_and_damage_is_only_an_error() {
    on("esp32").collecting_rarely().prints(
        "math.randomseed(1)
         local random = math.random
         local function value(depth)
             local kind = depth == 0 and random(4, 5) or random(depth < 4 and 5 or 3)
             if kind == 1 then return random() * 2 ^ random(-40, 70) elseif kind == 2 then return random(2) == 1
             elseif kind == 3 then return string.char(random(0, 255), random(32, 93), 92) end
             local t = {}
             for i = 1, random(0, 4) do t[kind == 4 and i or 'k' .. i] = value(depth + 1) end
             return t
         end
         local function same(a, b)
             if type(a) ~= 'table' or type(b) ~= 'table' then return a == b end
             for key in pairs(a) do if not same(a[key], b[key]) then return false end end
             for key in pairs(b) do if a[key] == nil then return false end end
             return true
         end
         for _ = 1, 150 do
             local original, decoder = value(0), sjson.decoder()
             local text = sjson.encode(original)
             local cut = random(#text - 1)
             assert(decoder:write(text:sub(1, cut)) == nil and same(decoder:write(text:sub(cut + 1)), original), text)
             local worked, result = pcall(sjson.decode, text:sub(1, cut - 1) .. text:sub(random(#text)))
             assert(worked and type(result) == 'table' or result:find('JSON'), text)
         end",
        "",
    );
}

#[test]
fn encodings_and_dates_convert() {
    on("esp8266").prints(
        "print(encoder.toBase64('Lua!'), encoder.fromBase64('THVhIQ=='), encoder.toHex('\\1\\255'), encoder.fromHex('4C75'))
         fails(encoder.fromBase64, 'THV') fails(encoder.fromHex, '4')
         local date = rtctime.epoch2cal(1700000000) print(date.year, date.mon, date.day, date.hour, date.yday, date.wday)",
        "THVhIQ== Lua! 01ff Lu|Invalid base64 string|Invalid hex string|2023 11 14 22 318 3",
    );
}
