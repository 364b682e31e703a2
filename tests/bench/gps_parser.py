# Parses NMEA sentences that arrive in pieces, checks them and logs fixes as JSON and CSV.
import json


def checksum(body):
    total = 0
    for char in body:
        total ^= ord(char)
    return total


def sentence(n):
    body = "GPGGA,%02d%02d%02d.00,48%02d.%03d,N,011%02d.%03d,E,1,%02d,0.9,%d.4,M,46.9,M,," % (
        n // 3600 % 24, n // 60 % 60, n % 60, n % 59, n % 997, n % 53, n % 991, 4 + n % 9, 500 + n % 80,
    )  # fmt: skip
    return f"${body}*{checksum(body):02X}\r\n".encode()


def degrees(text, hemisphere):
    dot = text.index(".")
    value = int(text[: dot - 2]) + float(text[dot - 2 :]) / 60
    return -value if hemisphere in "SW" else value


def parse(line):
    if not line.startswith("$"):
        raise ValueError("no start")
    body, _, check = line[1:].partition("*")
    if checksum(body) != int(check, 16):
        raise ValueError("bad checksum")
    fields = body.split(",")
    return {
        "time": fields[1][:6],
        "lat": degrees(fields[2], fields[3]),
        "lon": degrees(fields[4], fields[5]),
        "satellites": int(fields[7]),
    }


def main():
    pending, logged, errors = b"", 0, 0
    for n in range(12000):
        data = sentence(n)
        if n % 17 == 0:
            data = data.replace(b",N,", b",S,")
        for start in range(0, len(data), 32):
            pending += data[start : start + 32]
            while b"\n" in pending:
                line, pending = pending.split(b"\n", 1)
                try:
                    fix = parse(line.decode().strip())
                except ValueError:
                    errors += 1
                    continue
                logged += len(f"{fix['time']},{fix['lat']:.4f},{fix['lon']:.4f}")
                logged += len(json.dumps({"t": fix["time"], "n": fix["satellites"]}))
    print(logged, errors)


main()
