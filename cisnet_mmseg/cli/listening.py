"""How ``serve`` and ``review`` listen."""

import argparse
import os
import re
import secrets
import socket
from contextlib import suppress
from typing import Any

import uvicorn

from ..errors import InputError
from ..web.guard import is_loopback


def add_address_arguments(parser: argparse.ArgumentParser, port: int) -> None:
    """Adds ``--host`` and ``--port``."""
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="default: this machine alone. Any other address needs a token, from CISNET_TOKEN or "
        "made anew",
    )
    parser.add_argument("--port", type=int, default=port, help=f"default: {port}; 0 for any")


class Listener:
    """Takes the port at once, so that a mistake shows before the model is loaded."""

    def __init__(self, args: argparse.Namespace) -> None:
        family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
        try:
            self.socket = socket.create_server((args.host, args.port), family=family)
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on {args.host}, port {args.port}: {error}. Give another --port."
            ) from error
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, port = self.socket.getsockname()[:2]
        given = os.environ.get("CISNET_TOKEN", "").strip()
        if not re.fullmatch(r"[\w.~-]*", given, re.ASCII):
            raise InputError("CISNET_TOKEN may hold only letters, digits and . _ ~ -")
        self.token = given or (None if is_loopback(host) else secrets.token_urlsafe(24))
        self.is_token_new = bool(self.token and not given)
        host = socket.gethostname() if host in ("0.0.0.0", "::") else host
        self.address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def run(self, app: Any) -> None:
        """Answers requests until Ctrl-C or SIGTERM."""
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=10)
        with self.socket, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self.socket])
