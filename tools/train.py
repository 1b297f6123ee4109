"""The same as `cisnet train`."""

import sys

from cisnet_mmseg.cli.main import console

if __name__ == "__main__":
    sys.exit(console("train"))
