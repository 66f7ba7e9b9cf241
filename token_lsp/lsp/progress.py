"""Shows tokenizer downloads as `$/progress`."""

import asyncio
import uuid
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_lsp.lsp.session import Session
from token_lsp.tokenizers.file_tokenizer import Progress, progress_listeners


def show_downloads(session: Session) -> None:
    loop, running = asyncio.get_running_loop(), dict[str, asyncio.Queue[Progress]]()

    def on_step(step: Progress) -> None:
        if step.name not in running:
            running[step.name] = asyncio.Queue()
            session.spawn(_show(session, step.name, running[step.name]))
        running[step.name].put_nowait(step)
        if step.finished:
            del running[step.name]

    def from_any_thread(step: Progress) -> None:
        loop.call_soon_threadsafe(on_step, step)

    if session.supports("window.work_done_progress"):
        progress_listeners.append(from_any_thread)


async def _show(session: Session, name: str, steps: "asyncio.Queue[Progress]") -> None:
    token, server = str(uuid.uuid4()), session.server

    def send(value: object) -> None:
        server.progress(types.ProgressParams(token, value))

    with suppress(JsonRpcException):  # The client may refuse.
        await server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
        send(types.WorkDoneProgressBegin(f"Downloading the tokenizer of {name}", percentage=0))
        while not (step := await steps.get()).finished:
            share = min(100 * step.done // step.total, 100) if step.total else None
            send(types.WorkDoneProgressReport(message=f"{step.done / 1e6:.1f} MB", percentage=share))
        send(types.WorkDoneProgressEnd())
