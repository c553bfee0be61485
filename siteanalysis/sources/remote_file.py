"""A file on a web server, read in blocks as GDAL asks for them."""

import io
import re
from functools import lru_cache
from typing import Any

from siteanalysis.sources.web import Reply, ServiceError, Web

_BLOCK_BYTES = 2**19
_KEPT_BLOCKS = 64


class RemoteFile:
    """Fetches blocks by HTTP range. GDAL cannot pass on an exception, so `fault` keeps it."""

    def __init__(self, web: Web, url: str) -> None:
        self._web, self._url = web, url
        self.size = 0
        self.fault: BaseException | None = None
        self.block = lru_cache(_KEPT_BLOCKS)(self._block)
        if not re.match(rb"II[*+]\0|MM\0[*+]", self.block(0)):
            raise ServiceError(f"{url.rpartition('/')[2]} is not a GeoTIFF")

    def _block(self, number: int) -> bytes:
        start = number * _BLOCK_BYTES

        def read(reply: Reply) -> bytes:
            sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
            if not sent or int(sent[1]) != start or self.size not in (0, int(sent[2])):
                raise ServiceError("it sent the wrong part of a file", is_passing=True)
            self.size = int(sent[2])
            if len(reply.body) != min(_BLOCK_BYTES, self.size - start):
                raise ServiceError("its reply was cut short", is_passing=True)
            return reply.body

        wanted = {
            "Range": f"bytes={start}-{start + _BLOCK_BYTES - 1}",
            "Accept-Encoding": "identity",
        }
        return self._web.ask(self._url, read, headers=wanted)

    def opener(self, name: str, mode: str = "rb") -> io.RawIOBase:
        """Open the file for rasterio. There are no others beside it."""
        if not name.endswith("remote.tif"):
            raise FileNotFoundError(name)
        return _Cursor(self)


class _Cursor(io.RawIOBase):
    def __init__(self, file: RemoteFile) -> None:
        self._file, self._at = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._file.size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        file, filled = self._file, 0
        try:
            while filled < len(buffer) and self._at < file.size and not file.fault:
                number, skipped = divmod(self._at, _BLOCK_BYTES)
                data = file.block(number)[skipped : skipped + len(buffer) - filled]
                buffer[filled : filled + len(data)] = data
                filled, self._at = filled + len(data), self._at + len(data)
        except (ServiceError, KeyboardInterrupt) as error:
            file.fault = error
        return filled
