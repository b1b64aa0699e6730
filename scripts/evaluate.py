"""The same as `cubeparse evaluate`."""

import sys

from parser.cli import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
