"""Reads an offline W&B run back: a LevelDB-style log of protocol buffers."""

import json
import struct
from types import SimpleNamespace

from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEADER = 32768, 7
WHOLE, LAST = 1, 4


def records(path):
    data, place, payload = path.read_bytes(), HEADER, b""
    while place + HEADER <= len(data):
        if BLOCK - place % BLOCK < HEADER:
            place += BLOCK - place % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", data, place)
        payload += data[place + HEADER : place + HEADER + length]
        place += HEADER + length
        if kind in (WHOLE, LAST):
            yield Record.FromString(payload)
            payload = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def read_run(folder):
    (path,) = folder.glob("wandb/offline-run-*/*.wandb")
    found = list(records(path))
    run = next(record.run for record in found if record.HasField("run"))
    return SimpleNamespace(
        id=run.run_id,
        name=run.display_name,
        group=run.run_group,
        job_type=run.job_type,
        config=values(run.config.update),
        history=[values(record.history.item) for record in found if record.HasField("history")],
        axes={r.metric.glob_name: r.metric.step_metric for r in found if r.HasField("metric")},
        artifacts=[record.artifact for record in found if record.HasField("artifact")],
    )
