"""The route `GET /shard`, through which other readers search the shard that this reader serves."""

from foretype.public.errors import RequestError
from foretype.shards.holder import ShardHolder
from foretype.shards.wire import decode_questions, encode_answers


def answer(holder: ShardHolder | None, fields: dict[str, str]) -> tuple[str, bytes]:
    if holder is None:
        raise RequestError(404, "This reader serves no shard to other readers. To serve one, start it with --shard.")
    source = holder.sources.get(fields.get("file", ""))
    if source is None:
        raise RequestError(404, "This reader doesn't have that shard file open. It may still be loading it.")
    try:
        asked = decode_questions(fields.get("ask", ""))
    except ValueError:
        raise RequestError(400, "The parameter ask is malformed. Run the same release on every reader.") from None
    return "application/vnd.msgpack", encode_answers((each, source.find(each, guess)) for each, guess in asked)
