"""The same as `cisnet train`."""

import sys

from cisnet_cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
