"""A job for Celery and RQ. Run as a program, it sends jobs until its input ends."""

import itertools
import os
import select
import sys

import celery
import redis
import rq

URL = os.environ["REDIS_URL"]
app = celery.Celery("jobs", broker=URL, backend=URL)


def append(file: str, number: int) -> None:
    with open(file, "a") as out:
        out.write(f"{number}\n")


@app.task(name="note")
def note(number: int) -> int:
    append("ran", number)
    return number


if __name__ == "__main__":
    queue = rq.Queue(connection=redis.from_url(URL))
    for number in itertools.count():
        if sys.argv[1] == "celery":
            assert note.delay(number).get(timeout=60) == number
        else:
            queue.enqueue("jobs.append", "ran", number)
        append("sent", number)
        if select.select([sys.stdin], [], [], 0.05 if sys.argv[1] == "celery" else 0.5)[0]:
            break
