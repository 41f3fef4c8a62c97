"""The `kerngrad` command."""

import os
import sys

from .compiler import command


def main() -> None:
    node, script = command()
    os.execv(node, [node, script, *sys.argv[1:]])


if __name__ == "__main__":
    main()
