//! Code that works in CPython and not on a board.

use super::check;

#[test]
fn sequences_can_do_less() {
    check(
        "
        from array import array
        STEP = 2
        def f(text: str, unknown):
            data, items = bytearray(4), [1, 2]
            text[::-1]  # error: slice a `str`
            data[1::STEP]  # error: slice a `bytearray`
            (1, 2)[::2]  # error: slice a `tuple`
            bin(5)[2:][::-1]  # error: slice a `str`
            items[::2] = [1]  # error: assign to a slice
            del items[::2]  # error: delete a slice
            items[0:1] = range(2)  # error: a list or a tuple
            data[0:2] = [1, 2]  # error: needs bytes
            del data[0]  # error: cannot delete
            0x7E in data  # error: look for a number
            1 not in array('b')  # error: look for a number
            {}.keys() & {1}  # error: not a set
            items[::-1], text[::1], unknown[::-1], range(4)[::2], 1 in b'a', b'a' in data
        ",
    );
}

#[test]
fn text_can_do_less() {
    check(
        r#"
        CHARSET = 'cp1252'
        def f(raw, codec):
            raw.decode(CHARSET)  # error: not "cp1252"
            'a'.encode('UTF-8')  # error: not "UTF-8"
            str(raw, 'utf-16')  # error: not "utf-16"
            bytes('a', 'ASCII')  # error: not "ASCII"
            'a b'.rsplit(None, 1)  # error: needs a separator
            '{0.x}'.format(raw)  # error: cannot look up `0.x`
            '{}' f'{raw}'  # error: next to an f-string
            raw.decode('utf8'), codec.encode('payload'), '{:.2f}{{a.b}}'.format(1), f'{{{raw.x:{codec}}}}'
            try:
                return raw.decode('latin-1')
            except LookupError:
                pass
        "#,
    );
}

#[test]
fn patterns_can_do_less() {
    check(
        r"
        import ure
        from re import search
        DATE = r'\d{1,4}'
        ure.match(DATE, '')  # warning: takes `{1,4}`
        search(r'\bon\b', '')  # warning: has no `\b`
        search(rb'a\r\n', b'')  # warning: not raw
        ure.sub('(?P<a>b)', '', '')  # error: no named groups
        ure.compile('(?i)a')  # error: inline flags
        ure.compile(r'(?:a)\{2}[{2}(?]\.\d+{a}')
        ",
    );
}

#[test]
fn modules_can_do_less() {
    check(
        "
        import random, struct, sys
        random.getrandbits(64)  # error: at most 32 bits
        struct.unpack('< H', b'')  # error: refuses ' '
        struct.pack('?', 1)  # error: refuses '?'
        struct.pack('<3H', 1, 2)  # warning: has 3 values and gets 2
        struct.pack('<2B4s2x', 1, 2, b''), struct.pack('BB', *[1, 2]), struct.pack_into('B', bytearray(1), 0, 1)
        sys.stdout = None  # error: standard streams
        ",
    );
}

#[test]
fn classes_and_functions_can_do_less() {
    check(
        "
        class Fault(Exception):
            def __init__(self):
                Exception.__init__(self)  # error: use `super().__init__`
                self.code = 1
            def __del__(self): pass  # warning: never calls
            @property
            def text(self): return ''
        class Worse(Fault, metaclass=type):  # error: no keywords
            @property
            def text(self): return super().text  # warning: the property itself
        def count():
            return locals()  # warning: gives the globals
        count.calls = 0  # error: of a function
        error = ValueError()
        error.code = 1  # error: of a built-in exception
        Fault().extra = 1
        ",
    );
    check("def load(name): return __import__(name, globals(), locals())");
}
