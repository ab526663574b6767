"""The editors of the documents that were used last."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from figureground.studio.clips import ClipEditor
from figureground.studio.documents import Document
from figureground.studio.editor import Editor
from figureground.studio.messages import worded_for_page
from figureground.studio.photo import PhotoEditor

_MOST_OPEN = 3  # each holds its networks and several copies of a picture


class Editors:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._lock = threading.Lock()
        self._open: dict[str, Editor] = {}  # the latest last

    @contextmanager
    def of(self, document: Document) -> Iterator[Editor]:
        """Yield the document's editor, to one request at a time."""
        with worded_for_page(document):
            with self._lock:
                editor = self._open.pop(document.key, None) or self._new(document)
                self._open[document.key] = editor
                stale = list(self._open)[:-_MOST_OPEN]
            for key in stale:
                self.close(key)
            with editor.lock:
                yield editor

    def close(self, *keys: str) -> None:
        """Close those of the documents with these keys, or all."""
        for key in keys or list(self._open):
            with self._lock:
                editor = self._open.pop(key, None)
            if editor:
                with editor.lock:
                    editor.close()

    def _new(self, document: Document) -> Editor:
        kind = PhotoEditor if document.read().kind == "photo" else ClipEditor
        return kind(document, self._threads)
