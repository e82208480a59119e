"""One HTTP or HTTPS server, on sockets that are already open."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

LEAVING_S = 3


class Listener(uvicorn.Server):
    def __init__(self, app: ASGIApp, certificate: bytes | None = None, on_exit: Callable[[], None] | None = None):
        self._on_exit = on_exit
        with tempfile.TemporaryDirectory() as folder:  # OpenSSL reads keys only from files
            file = Path(folder) / "key.pem"
            file.write_bytes(certificate or b"")
            config = uvicorn.Config(
                app,
                ssl_certfile=file if certificate else None,
                log_level="error",
                access_log=False,  # it would hold the token
                proxy_headers=False,
                server_header=False,
                loop="asyncio:SelectorEventLoop",  # Windows' default closes the port after one failed accept
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=LEAVING_S,
            )
            config.load()
        super().__init__(config)

    def stop_at(self, event: threading.Event) -> None:
        """As at Ctrl-C. A request that is under way is still answered."""
        event.wait()
        if self._on_exit:
            self._on_exit()
        self.should_exit = True

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._on_exit:
            self._on_exit()
        super().handle_exit(sig, frame)
