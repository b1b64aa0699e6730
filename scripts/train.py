"""The same as `cubeparse train`."""

import sys

from parser.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
