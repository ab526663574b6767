"""The studio's requests and replies."""

import json
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi import Path as InAddress
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from figureground._core.errors import FiguregroundError, UsageError
from figureground.files.strokes import MOST_BYTES, StoredDrawing, parse_drawing
from figureground.studio.commands import SHELL, command_for
from figureground.studio.documents import Document, Export, Missing, Record, Shelf, new_key
from figureground.studio.editor import Unready, View
from figureground.studio.editors import Editors
from figureground.studio.exports import Exports, result_name
from figureground.studio.guard import guard
from figureground.studio.messages import Refusal, explain, worded_for_page
from figureground.studio.opening import examine, open_footage
from figureground.studio.pictures import fitted
from figureground.studio.settings import KEY, Attachment, Place, Settings
from figureground.studio.uploads import limited, receive

Facts = dict[str, object]
Key = Annotated[str, InAddress(pattern=KEY)]
GivenSettings = Annotated[Settings, Body(embed=True)]


class Studio:
    """Each request names its document, and brings the settings that it means."""

    def __init__(self, shelf: Shelf, threads: int) -> None:
        self._shelf = shelf
        self._threads = threads
        self._editors = Editors(threads)
        self._exports = Exports(threads)
        self.token = secrets.token_urlsafe(24)
        self.app = FastAPI(openapi_url=None)
        app = FastAPI(openapi_url=None)
        self.app.middleware("http")(partial(guard, self.token))
        self.app.mount(f"/{self.token}", app)
        expected = FiguregroundError, OSError, MemoryError, RequestValidationError, ClientDisconnect
        for kind in Unready, *expected:
            app.exception_handler(kind)(_reply_to)
        app.get("/api/documents")(self._list)
        app.post("/api/documents")(self._open)
        one = "/api/documents/{key}"
        app.get(one)(self._record)
        app.delete(one)(self._delete)
        app.get(f"{one}/thumbnail")(self._thumbnail)
        app.put(f"{one}/settings")(self._save)
        app.post(f"{one}/files")(self._attach)
        app.get(f"{one}/files/{{file}}")(self._download)
        app.post(f"{one}/strokes")(self._read_strokes)
        app.post(f"{one}/picture")(self._picture)
        app.post(f"{one}/person")(self._toggle_person)
        app.post(f"{one}/command")(self._command)
        app.get(f"{one}/exports")(self._list_exports)
        app.post(f"{one}/exports")(self._export)
        app.delete(f"{one}/exports/{{export}}")(self._remove_export)
        app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))

    def close(self) -> None:
        """Stop the exports, and let go of all files."""
        self._exports.stop()
        self._editors.close()

    def _list(self) -> Facts:
        return {"folder": str(self._shelf.folder), "documents": list(map(_listed, self._shelf))}

    async def _open(self, name: str, request: Request) -> Facts:
        with self._shelf.incoming() as incoming, worded_for_page(incoming):
            await receive(request, incoming.place_for_source(name))
            incoming.write(await run_in_threadpool(examine, incoming, self._threads))
            return {"key": (await run_in_threadpool(self._shelf.shelve, incoming)).key}

    def _record(self, key: Key) -> Record:
        return self._shelf.get(key).read()

    def _delete(self, key: Key) -> None:
        document = self._shelf.get(key)
        self._exports.stop(document)
        self._editors.close(key)
        self._shelf.delete(document)

    def _thumbnail(self, key: Key) -> Response:
        return Response(self._shelf.get(key).thumbnail.read_bytes(), media_type="image/jpeg")

    def _save(self, key: Key, settings: Settings, revision: Annotated[int, Body()]) -> Facts:
        with self._shelf.get(key).editing() as record:
            if revision != record.revision:
                raise HTTPException(409, "This document has been changed in another tab.")
            record.settings = settings
            record.revision += 1
        return {"revision": record.revision}

    async def _attach(self, key: Key, name: str, request: Request) -> Attachment:
        document = self._shelf.get(key)
        file = new_key()
        try:
            with worded_for_page(document):
                await receive(request, path := document.place_for(file, name))
                await run_in_threadpool(open_footage, path)
        except BaseException:
            document.discard(file)
            raise
        return Attachment(key=file, name=path.name)

    def _download(self, key: Key, file: Key) -> Response:
        path = self._shelf.get(key).file(file)
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    async def _read_strokes(self, key: Key, name: str, request: Request) -> StoredDrawing:
        record = self._shelf.get(key).read()
        text = b"".join([chunk async for chunk in limited(request, MOST_BYTES)])
        try:
            stored = parse_drawing(text)
            stored.drawing(record.width, record.height)
        except UsageError as error:
            raise Refusal(f"{name}: {explain(error)}") from error
        stored.size = record.width, record.height
        return stored

    def _picture(self, key: Key, settings: Settings, view: View) -> Response:
        with self._editors.of(self._shelf.get(key)) as editor:
            preview = editor.preview(settings, view)
            pixels = fitted(preview.pixels, view.longest)
            patch = editor.screens[view.layer].patch(pixels, view.shown)
        facts = {**preview._asdict(), **patch._asdict()}
        del facts["pixels"], facts["rgba"]
        headers = {"Picture": json.dumps(facts)}
        return Response(patch.rgba, headers=headers, media_type="application/octet-stream")

    def _toggle_person(self, key: Key, settings: Settings, place: Place) -> Settings:
        with self._editors.of(self._shelf.get(key)) as editor:
            return editor.toggle_person(settings, place)

    def _command(self, key: Key, settings: GivenSettings) -> Facts:
        document = self._shelf.get(key)
        with self._editors.of(document) as editor:
            job = editor.job(settings, Path(result_name(document.read(), settings)))
            needed = [path for role, path in job.files().reads.items() if role != "source"]
        files = [Attachment(key=path.parent.name, name=path.name) for path in needed]
        return {"command": command_for(job), "shell": SHELL, "files": files}

    def _list_exports(self, key: Key) -> list[Facts]:
        return self._exports.of(self._shelf.get(key))

    def _export(self, key: Key, settings: GivenSettings) -> Export:
        document = self._shelf.get(key)
        with self._editors.of(document) as editor:
            return self._exports.start(document, settings, editor.job(settings, Path()))

    def _remove_export(self, key: Key, export: Key) -> None:
        self._exports.remove(self._shelf.get(key), export)


def _listed(document: Document) -> Facts:
    """One that cannot be read is listed too, so that it can be deleted."""
    size = sum(path.stat().st_size for path in document.folder.rglob("[!.]*") if path.is_file())
    facts: Facts = {"key": document.key, "changed": document.changed, "bytes": size}
    with suppress(FiguregroundError):
        facts["name"] = document.source.name
        record = document.read()
        facts["kind"] = record.kind
        facts["exports"] = sum(export.state == "done" for export in record.exports)
    return facts


def _reply_to(_request: Request, error: Exception) -> Response:
    if isinstance(error, Unready):
        return JSONResponse({"detail": str(error)}, 202)
    if isinstance(error, RequestValidationError | ClientDisconnect):
        return JSONResponse({"detail": "The studio did not understand; reload the page."}, 400)
    detail = str(error) if isinstance(error, Refusal) else explain(error)
    return JSONResponse({"detail": detail}, 404 if isinstance(error, Missing) else 422)
