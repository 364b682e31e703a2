for expression in ("1.0 & True", "1j << False", "None + True", "1 @ True", "None < True", "bytearray().find(b'')", "b'' in bytearray()", "b''.find(b'')"):
    try:
        print(eval(expression))
    except TypeError as error:
        print(error)

for source in ("", "\\\n", "\n", "# comment"):
    try:
        print(type(compile(source, "input", "single")))
    except SyntaxError as error:
        print(error)
