"""Coroutines that pass work through asyncio's queues, locks and tasks."""

import asyncio
import sys


async def double(n):
    await asyncio.sleep(0)
    return n * 2


async def worker(queue, lock, totals):
    while (item := await queue.get()) is not None:
        async with lock:
            totals.append(sum(await asyncio.gather(double(item), double(1))))


async def run(count):
    queue, lock, totals = asyncio.Queue(16), asyncio.Lock(), []
    workers = [asyncio.create_task(worker(queue, lock, totals)) for _ in range(8)]
    for item in [*range(count), *[None] * 8]:
        await queue.put(item)
    await asyncio.gather(*workers)
    return sum(totals)


def main(scale):
    print(asyncio.run(run(16000 * scale)))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
