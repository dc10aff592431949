"""Opening the server's socket, and serving until a signal stops it."""

import errno
import gc
import ipaddress
import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from lmms_pl.storage.errors import ConfigError

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "LMMS_TOKEN"
_SHORTEST_TOKEN = 16
_MAKING_A_TOKEN = "python -c 'import secrets; print(secrets.token_urlsafe())'"
_STOPPING = (signal.SIGINT, signal.SIGTERM)


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Open the listening socket. Call it before loading the model, so that mistakes show early."""
    if type(port) is not int or not 0 <= port < 2**16:
        raise ConfigError(f"task.port={port} must be a whole number from 0 to 65535.")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise ConfigError(
            f"{TOKEN_VARIABLE} must have {_SHORTEST_TOKEN} or more ASCII characters. "
            f"To make one: {_MAKING_A_TOKEN}"
        )
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not (token or ipaddress.ip_address(address[0]).is_loopback):
            raise ConfigError(
                f"Other machines could reach task.host={host}, so it needs a token. Set "
                f"{TOKEN_VARIABLE} to a secret. To make one: {_MAKING_A_TOKEN}"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ConfigError(f"The port {port} is in use. Name another in task.port.") from None
        raise ConfigError(f"Cannot listen on task.host={host} task.port={port}: {error}.") from None
    # Its connections inherit this. Without it, each answer's body waits 40 ms after its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_of(app: FastAPI) -> uvicorn.Server:
    """Make a Uvicorn server with no access log, since a URL may hold a user's word."""
    options = uvicorn.Config(app, access_log=False, log_level="error", ws="none", lifespan="off")
    return uvicorn.Server(options)


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Answer until Ctrl-C or SIGTERM, and then finish the requests that were accepted."""
    server = server_of(app)
    # Uvicorn raises the signal again once it has finished, which would make that a failure.
    earlier = [signal.signal(number, server.handle_exit) for number in _STOPPING]
    log.info("Ready at %s (Ctrl-C stops it)", address_of(listener))
    gc.freeze()  # or each full collection would walk the loaded model, and stall every request
    try:
        server.run([listener])
    finally:
        gc.unfreeze()
        for number, handler in zip(_STOPPING, earlier, strict=True):
            signal.signal(number, handler)
