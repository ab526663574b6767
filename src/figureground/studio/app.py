"""The studio's requests and replies."""

import secrets
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from figureground._core.errors import FiguregroundError
from figureground._core.types import PathLike
from figureground.files.strokes import MOST_BYTES
from figureground.media import is_image, open_clip, parse_colour
from figureground.media.images import encode_jpeg, encode_mask, encode_png
from figureground.studio.clips import ClipPreview, Export
from figureground.studio.guard import guard
from figureground.studio.photo import Photo
from figureground.studio.uploads import Opened, Role, Uploads, limited

Facts = dict[str, object]


async def _drawing(request: Request) -> bytes:
    return b"".join([chunk async for chunk in limited(request, MOST_BYTES)])


Drawing = Annotated[bytes, Depends(_drawing)]


class Studio:
    """One user's table. Each request names the files that it means by their keys."""

    _photo: Photo
    _footage: ClipPreview

    def __init__(self, folder: Path, threads: int) -> None:
        self._files = Uploads(folder)
        self._threads = threads
        self._export: Export | None = None
        self._opened: dict[Role, Facts] = {}  # the latest last, for a page that loads
        self.token = secrets.token_urlsafe(24)
        self.app = FastAPI(openapi_url=None)
        app = FastAPI(openapi_url=None)
        self.app.middleware("http")(partial(guard, self.token))
        self.app.mount(f"/{self.token}", app)
        for kind in FiguregroundError, OSError:
            app.exception_handler(kind)(self._refuse)
        app.get("/api/opened")(lambda: list(self._opened.values()))
        app.post("/api/open/{role}")(self._upload)
        app.get("/api/photo")(self._show_photo)
        app.post("/api/mask")(self._mask)
        app.post("/api/result")(self._result)
        app.get("/api/preview")(self._preview)
        app.post("/api/export")(self._start_export)
        app.get("/api/export")(self._export_state)
        app.delete("/api/export")(self.cancel_export)
        app.get("/api/export/file")(self._exported)
        app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))

    def open_first(self, path: Path) -> None:
        """Open the file that the command names; the page starts on it."""
        role: Role = "photo" if is_image(path) else "clip"
        opened = Opened(path, path.name, secrets.token_hex(8))
        self._read(role, opened)
        self._files.adopt(role, opened)

    def cancel_export(self) -> None:
        """Stop the export, if one is running."""
        if self._export:
            self._export.cancel()

    def _refuse(self, _request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": self._files.explain(error)}, 422)

    async def _upload(self, role: Role, name: str, request: Request) -> Facts:
        if role != "photo":
            self._check_idle()
        opened = await self._files.receive(request, name)
        with self._files.trying(role, opened):
            return await run_in_threadpool(self._read, role, opened)

    def _read(self, role: Role, opened: Opened) -> Facts:
        name = opened.name.encode(errors="replace").decode()
        facts: Facts = {"role": role, "name": name, "key": opened.key}
        if role == "photo":
            self._photo = Photo(opened.path)
        elif role == "clip":
            self._footage = ClipPreview(opened.path, self._threads)
            facts |= {
                "seconds": self._footage.clip.duration or 0,
                "rate": float(self._footage.clip.rate),
            }
        else:
            open_clip(opened.path)
            return facts
        self._opened.pop(role, None)
        self._opened[role] = facts
        return facts

    def _photo_with(self, key: str) -> Photo:
        self._files.get("photo", key)
        return self._photo

    def _show_photo(self, photo: str) -> Response:
        return Response(encode_jpeg(self._photo_with(photo).pixels), media_type="image/jpeg")

    def _mask(self, photo: str, drawing: Drawing) -> Response:
        return Response(encode_mask(self._photo_with(photo).mask(drawing)), media_type="image/png")

    def _result(
        self,
        photo: str,
        drawing: Drawing,
        kind: Literal["cutout", "mask", "black", "white", "blur"],
        soft: bool = False,
    ) -> Response:
        background = None if kind in ("cutout", "mask") else kind
        result = self._photo_with(photo).result(drawing, soft, background, kind == "mask")
        return Response(encode_png(result), media_type="image/png")

    def _behind(self, background: str | None) -> PathLike | None:
        """Never a path that the page names: that could be any file."""
        if background is None or background == "blur" or parse_colour(background):
            return background
        return self._files.get("background", background).path

    def _plate(self, key: str | None) -> Path | None:
        return None if key is None else self._files.get("plate", key).path

    def _preview(
        self,
        clip: str,
        time: Annotated[float, Query(ge=0, le=1e7)] = 0,
        plate: str | None = None,
        only_people: bool = False,
        background: str | None = None,
    ) -> Response:
        self._files.get("clip", clip)
        pixels = self._footage.preview(
            time, self._plate(plate), only_people, self._behind(background)
        )
        return Response(encode_png(pixels), media_type="image/png")

    def _start_export(
        self,
        clip: str,
        format: Literal["webm", "mov", "mkv", "mp4"],
        plate: str | None = None,
        only_people: bool = False,
        background: str | None = None,
    ) -> Facts:
        self._check_idle()
        source = self._files.get("clip", clip).path
        output = self._files.folder / f"export.{format}"
        choices = self._plate(plate), only_people, self._behind(background)
        self._export = Export(source, output, *choices, self._threads, self._files.explain)
        return self._export_state()

    def _check_idle(self) -> None:
        if self._export and self._export.state == "running":
            raise HTTPException(409, "An export is running; wait for it or cancel it.")

    def _export_state(self) -> Facts:
        if not (export := self._export):
            return {}
        progress = {"state": export.state, "frames": export.frames, "share": export.share}
        return {**progress, "message": export.message, "suffix": export.output.suffix}

    def _exported(self) -> Response:
        if not (self._export and self._export.state == "done"):
            raise HTTPException(404, "Nothing has been exported yet.")
        return FileResponse(self._export.output)
