"""The same as `cisnet test`."""

import sys

from cisnet_cli.main import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
