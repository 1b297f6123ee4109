"""The same as `cisnet test`."""

import sys

from cisnet_mmseg.cli.main import console

if __name__ == "__main__":
    sys.exit(console("test"))
