"""One port for several replicas. It passes bytes along, and reads none of them."""

import asyncio
from contextlib import suppress


async def share_out(address: str, port: int, replicas: range) -> None:
    # A computer stays with one replica, which has its uploads and downloads.
    given: dict[str, int] = {}

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        computer = writer.get_extra_info("peername")[0]
        first = given.setdefault(computer, len(given))
        for place in range(first, first + len(replicas)):  # If it is down, the next.
            with suppress(OSError):
                theirs = replicas[place % len(replicas)]
                back, onward = await asyncio.open_connection("127.0.0.1", theirs)
                # Its page is here now, even if the other returns.
                given[computer] = place
                await asyncio.gather(_pass(reader, onward), _pass(back, writer))
                return
        writer.close()

    async with await asyncio.start_server(serve, address, port) as server:
        await server.serve_forever()


async def _pass(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()
    writer.close()
