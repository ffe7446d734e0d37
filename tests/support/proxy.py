"""A loopback proxy that makes a server seem far away."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def delaying_proxy(url, seconds):
    """Gives the proxy's address. Each round trip takes `seconds` longer, and bandwidth stays as it was."""
    target, loop = urlsplit(url), asyncio.new_event_loop()

    async def relay(reader, writer, delay):
        with suppress(OSError):
            while chunk := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, chunk)
        loop.call_later(delay, writer.close)

    async def connect(client_reader, client_writer):
        server_reader, server_writer = await asyncio.open_connection(target.hostname, target.port)
        await asyncio.gather(
            relay(client_reader, server_writer, seconds / 2), relay(server_reader, client_writer, seconds / 2)
        )

    async def stop():
        server.close()
        relays = asyncio.all_tasks() - {asyncio.current_task()}
        if relays:
            await asyncio.wait(relays, timeout=10)

    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0, limit=1 << 20))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
