import argparse
import sys

sys.argv[0] = "tool"
parser = argparse.ArgumentParser(description="Copies things.")
parser.add_argument("-n", "--dry-run", action="store_true", help="only look")
parser.add_argument("--quiet", action="store_false", dest="loud")
parser.add_argument("-c", type=int, default="3")
parser.add_argument("-p", nargs=2)
parser.add_argument("-o", nargs="?", default="out")
parser.add_argument("target", help="where to")
parser.add_argument("sources", nargs="+")
for line in (
    "t a b",
    "-n --quiet -c 5 t a -- -b -p",
    "t a -p 1 2 -o",
    "t a -p 1",
    "t",
    "t a -c x",
    "t a --what now -n",
    "t a -n more -c",
    "--help",
):
    for parse in (parser.parse_args, parser.parse_known_args):
        try:
            print(parse(line.split()))
        except SystemExit as error:
            print("exit", error)
